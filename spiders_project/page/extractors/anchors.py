"""The places in a page to which a link's fragment can lead."""
from ..extraction import Fields, Page, extractor
from ..shell import is_script_shell


@extractor("anchors", when=lambda options: options.fragments)
def anchors(page: Page) -> Fields:
    if is_script_shell(page):
        return {"anchors": None}  # scripts will add them
    names = [node.id for node in page.tree.css("[id]")]
    names += [node.attrs["name"] for node in page.tree.css("a[name]")]
    return {"anchors": list(dict.fromkeys(filter(None, names)))}
