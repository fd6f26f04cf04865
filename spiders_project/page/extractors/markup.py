"""What findings need to know of a page's HTML, since they see only its row."""
import re
from itertools import islice
from typing import Iterator

from ..extraction import Fields, Page, extractor, in_audits
from ..tree import Node, Tree, label_of, parse, text_of

_Seen = Iterator[tuple[str, str]]

_HEAD_END = re.compile(r"</head\s*>", re.I)
_NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript|\Z)", re.I | re.S)
_FOR_THE_HEAD = {"canonical", "hreflang", "description", "robots", "googlebot", "viewport"}
_NAMED = ":is([aria-label], [aria-labelledby], [title])"
_CANDIDATE = re.compile(r"([^\s,]\S*)(?:(?<=,)|[^,]*)", re.ASCII)
_PLAIN_IMAGE = frozenset("src alt title class id style width height loading decoding".split())
_MOST_EMPTY_LINKS, _MOST_SOURCES = 10, 20


def noted(page: Page, seen: dict[str, str]) -> dict[str, str]:
    """The `markup` so far, with more."""
    return {**page.fields.get("markup", {}), **seen}


@extractor("markup", when=in_audits)
def markup(page: Page) -> Fields:
    looks = _head, _closed_early, _forms, _empty_links, _srcsets, _shell
    return {"markup": noted(page, {code: each for look in looks for code, each in look(page)})}


def _head(page: Page) -> _Seen:
    names = [meta.name for meta in page.metas]
    if "viewport" not in names:
        yield "no-viewport", ""
    if (count := names.count("description")) > 1:
        yield "multiple-descriptions", str(count)
    titles = [node for node in page.tree.tags("title") if node.parent.tag in ("head", "body")]
    if len(titles) > 1:
        yield "multiple-titles", str(len(titles))


def _closed_early(page: Page) -> _Seen:
    """An element that belongs in the body ends the head, and takes the tags after it along."""
    if _strays(page.tree) and (end := _HEAD_END.search(page.source)):
        # Where scripts run, what is in a noscript is text, and ends nothing.
        top = parse(_NOSCRIPT.sub("<meta", page.source[: end.start()]))
        if strays := _strays(top):
            first = top.body.child.tag
            culprit = "Text" if first == "-text" else f"<{first}>"
            yield "head-closed-early", f"{culprit} comes before {', '.join(sorted(strays))}"


def _strays(tree: Tree) -> set[str]:
    """What search engines look for in the head, and is outside it."""
    found = set()
    for node in tree.tags("meta") + tree.tags("link") if tree.body is not None else ():
        if node.parent.tag not in ("head", "noscript"):
            name = node.attrs.get("name") or node.attrs.get("rel") or ""
            found.add("hreflang" if "hreflang" in node.attrs else name.strip().lower())
    return found & _FOR_THE_HEAD


def _forms(page: Page) -> _Seen:
    if page.url.startswith("http:"):
        if "password" in ((n.attrs.get("type") or "").lower() for n in page.tree.tags("input")):
            yield "password-form", ""
        return
    for form in page.tree.tags("form"):
        action = page.resolve(form.attrs.get("action") or "") or ""
        if action.startswith("http:") and page.url.startswith("https:"):
            yield "http-form", action.partition("?")[0]


def _empty_links(page: Page) -> _Seen:
    """A picture beside a worded link to the same place is not among them."""
    links = page.fields.get("links") or ()
    unworded = {
        link["url"]
        for link in links
        if not link["text"] and link["kind"] == "link" and not link["title"]
    }
    if unworded:
        unworded -= {link["url"] for link in links if link["text"]} | {page.url}
    found: dict[str, None] = {}
    for node in page.tree.tags("a") if unworded else ():
        if not text_of(node).strip() and (href := node.attrs.get("href")):
            if (url := page.resolve(href) or "") in unworded and _is_nameless(node):
                found[url] = None
    if found:
        yield "empty-links", " ".join(list(found)[:_MOST_EMPTY_LINKS])


def _is_nameless(anchor: Node) -> bool:
    attributes = anchor.attributes
    excuses = ("aria-label", "aria-labelledby", "title", "aria-hidden")
    if "hidden" in attributes or any(map(attributes.get, excuses)):
        return False
    # An image with no alt at all is a finding of its own.
    return not (label_of(anchor) or anchor.css(_NAMED) or anchor.css("img:not([alt])"))


def _srcsets(page: Page) -> _Seen:
    """Which entries of `images` are one image, as in `0,1,2 5,6`. Its main URL is first."""
    images = page.fields.get("images") or ()
    if len(images) < 2:
        return
    places = {image["url"]: str(place) for place, image in enumerate(images)}
    groups: dict[str, None] = {}
    for node in page.tree.tags("img"):
        is_plain = _PLAIN_IMAGE.issuperset(node.attrs) and node.parent.tag != "picture"
        if not is_plain and len(written := dict.fromkeys(_urls_of(node))) > 1:
            urls = map(page.resolve, written)
            groups[",".join(dict.fromkeys(places[url] for url in urls if url in places))] = None
    if several := [group for group in groups if "," in group]:
        yield "srcsets", " ".join(several)


def _urls_of(image: Node) -> Iterator[str]:
    """A URL for lazy loading comes first, since the `src` is then a placeholder."""
    attributes = image.attributes
    for name in sorted(attributes):
        if name.endswith(("src", "-original", "-lazy")) and attributes[name]:
            yield attributes[name]
    beside = islice(image.parent.iter(), _MOST_SOURCES) if image.parent.tag == "picture" else ()
    for each in attributes, *(node.attributes for node in beside if node.tag == "source"):
        for name, value in each.items():
            if value and name.endswith("srcset"):
                yield from (url.rstrip(",") for url in _CANDIDATE.findall(value))


def _shell(page: Page) -> _Seen:
    if (page.fields.get("word_count") or 0) < 200 and page.is_script_shell:
        yield "script-shell", ""
