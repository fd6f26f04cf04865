"""Whether a page has more to show than was served, which every verdict must then say."""
from ..extraction import Fields, Page, extractor


@extractor("scripts")
def scripts(page: Page) -> Fields:
    return {"scripts": {"not_run": "It is empty without them."}} if page.is_script_shell else {}
