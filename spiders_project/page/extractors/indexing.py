"""What a page tells search engines about itself."""
from ...web.http.media import header_text
from ...web.robots import join_directives
from ...web.text import collapse
from ..extraction import Fields, Page, extractor
from .links import relations_of


@extractor("canonical", "robots")
def directives(page: Page) -> Fields:
    metas = [node for name, node in page.metas if name == "robots"]
    in_tags = [collapse(node.attrs.get("content") or "") for node in metas]
    in_headers = map(header_text, page.headers.get("x-robots-tag", ()))
    return {"canonical": _canonical(page), "robots": join_directives([*in_tags, *in_headers])}


def _canonical(page: Page) -> str | None:
    for node in page.tree.tags("link"):
        attributes = node.attributes
        if "canonical" in relations_of(attributes) and (href := attributes.get("href")) is not None:
            return page.resolve(href) or href.strip()
    return None
