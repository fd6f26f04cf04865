"""The feed formats."""

BY_FORMAT = {
    "jsonl": "spiders_project.exporters.formats.JsonLinesExporter",
    "jl": "spiders_project.exporters.formats.JsonLinesExporter",
    "jsonlines": "spiders_project.exporters.formats.JsonLinesExporter",
    "json": "spiders_project.exporters.formats.JsonExporter",
    "csv": "spiders_project.exporters.formats.CsvExporter",
    "html": "spiders_project.exporters.formats.LinkPageExporter",
}
# Rows cannot be added to a file in one of these formats.
WHOLE_DOCUMENTS = ("json", "html", "xml", "xlsx", "parquet", "sitemap")
