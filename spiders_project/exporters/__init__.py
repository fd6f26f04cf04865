"""The feed formats. The settings import this module, so it imports nothing."""

BY_FORMAT = {
    "jsonl": "spiders_project.exporters.json_feeds.JsonLinesExporter",
    "jl": "spiders_project.exporters.json_feeds.JsonLinesExporter",
    "jsonlines": "spiders_project.exporters.json_feeds.JsonLinesExporter",
    "json": "spiders_project.exporters.json_feeds.JsonExporter",
    "csv": "spiders_project.exporters.tables.CsvExporter",
    "xlsx": "spiders_project.exporters.tables.WorkbookExporter",
    "parquet": "spiders_project.exporters.tables.ParquetExporter",
    "html": "spiders_project.exporters.link_page.LinkPageExporter",
    "sitemap": "spiders_project.exporters.sitemap.SitemapExporter",
}
# Rows cannot be added to a file in one of these formats.
WHOLE_DOCUMENTS = ("json", "html", "xml", "xlsx", "parquet", "sitemap")
