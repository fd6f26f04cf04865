"""One extractor a file."""

# They run in this order. The setting EXTRACTORS adds to them, or switches one off with None.
BUILT_IN = {
    "spiders_project.page.extractors.titles.titles": 100,
    "spiders_project.page.extractors.titles.main_heading": 110,
    "spiders_project.page.extractors.links.links": 120,
    "spiders_project.page.extractors.anchors.anchors": 125,
    "spiders_project.page.extractors.scripts.scripts": 127,
    "spiders_project.page.extractors.indexing.directives": 130,
    "spiders_project.page.extractors.indexing.indexing": 200,
    "spiders_project.page.extractors.headings.headings": 210,
    "spiders_project.page.extractors.social.social": 220,
    "spiders_project.page.extractors.structured_data.structured_data": 230,
    "spiders_project.page.extractors.content.content": 240,
    "spiders_project.page.extractors.markup.markup": 250,
    "spiders_project.page.extractors.columns.columns": 400,
}
