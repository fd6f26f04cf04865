"""A page's headings, in page order."""
from ..extraction import Fields, Page, extractor, in_audits
from ..tree import label_of
from .markup import noted

_LONGEST = 500


@extractor("headings", "markup", when=in_audits)
def headings(page: Page) -> Fields:
    found, left = [], 2 * len(page.utf8)
    for node in page.tree.index.headings:
        label = label_of(node)
        found.append((int(node.tag[1]), label[:_LONGEST]))
        if (left := left - len(label)) < 0:  # an unclosed heading can hold all that follow it
            break
    # The same words twice are one heading, laid out for phones and for wide screens.
    main = list(dict.fromkeys(text for level, text in found if level == 1 and text))
    seen = {"multiple-h1": " | ".join(text[:60] for text in main[:3])} if len(main) > 1 else {}
    return {
        "headings": [{"level": level, "text": text} for level, text in found],
        "markup": noted(page, seen),
    }
