"""The places in a page to which a link's fragment can lead."""
from ..extraction import Fields, Page, extractor


@extractor("anchors", when=lambda options: options.fragments)
def anchors(page: Page) -> Fields:
    # Those of an empty shell are not known: its scripts will add them.
    return {"anchors": None if page.is_script_shell else list(page.anchors)}
