"""A page's links, assets and images, in page order."""
from functools import lru_cache
from operator import itemgetter
from typing import Any

from ...items import FragmentLink, Image, Link
from ...web.fragments import is_among, names_a_place, route_in
from ...web.http.media import header_text
from ...web.parameters import without_parameters
from ...web.text import collapse
from ...web.urls import origin_of, site_of
from ..elements import IMAGE, Named, backgrounds_of, in_refresh, named_by
from ..elements import optional_text, relations_of
from ..extraction import Fields, Page, extractor
from ..hrefs import SPACE, Hrefs, Reach
from ..tree import ANCHOR, Node, Tree, label_of, parse, tag_ids, text_of

_ANCHORS = tag_ids(["a", "area"])
_SELF_CONTAINED = tag_ids(["link", "meta", "script", "img"])
_WITH_BACKGROUNDS = ("[style]", "[background]")
_WITH_LAZY_BACKGROUNDS = ("[data-bg]", "[data-background-image]")
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 4096, 1000

_Key = tuple[Any, ...]  # an entry's values
# What an anchor gives: its link, that link's URL if it has a fragment, and the place that it names.
_Anchor = tuple[_Key, Link, str | None, FragmentLink | None]
_Entries = tuple[dict[_Key, Link], dict[_Key, Image]]  # what any other element gives


@extractor("links", "images", "fragment_links")
def links(page: Page) -> Fields:
    collector = _Collector(page)
    if "refresh" in page.headers:
        collector.add(in_refresh(header_text(page.headers["refresh"][-1])))
    collector.collect(page.tree)
    found: Fields = {
        "links": list(collector.links.values()),
        "images": list(collector.images.values()),
        "fragment_links": list(collector.to_fragments.values()) if page.options.fragments else None,
    }
    return _without_session_ids(found, page)


class _Collector:
    """Menus repeat on every page, so what an element gives is remembered by its markup."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._hrefs = hrefs = Hrefs(page)
        self._places = page.anchors if page.options.fragments else {}
        self._in_site = _read_in_site(hrefs.root, page.choice.encoding, page.is_rendered)
        self._in_folder = _read_in_folder(hrefs.folder, page.choice.encoding, page.is_rendered)
        self.links: dict[_Key, Link] = {}
        self.images: dict[_Key, Image] = {}
        self.to_fragments: dict[str, FragmentLink] = {}

    def collect(self, tree: Tree, is_nested: bool = False) -> None:
        own_url, links, to_fragments = self._page.url, self.links, self.to_fragments
        in_site, in_folder = self._in_site.get, self._in_folder.get
        # lexbor crashes when asked for the markup of an SVG or MathML template.
        has_markup = not tree.tags("template")
        for node in tree.index.linking:
            if (kind := node.tag_id) in _SELF_CONTAINED and not node.first_child:
                markup = node.html
                entries = in_folder(markup) or in_site(markup) or self._read_element(node, markup)
                links.update(entries[0])
                self.images.update(entries[1])
                continue
            if kind not in _ANCHORS:
                self._collect_from(node, node.tag, is_nested)
                continue
            markup = node.html if has_markup else ""
            anchor = in_folder(markup) or in_site(markup) or self._read_anchor(node, markup)
            if anchor is None:
                continue
            key, link, before_fragment, to_fragment = anchor
            if before_fragment != own_url:
                links[key] = link
            # A page's links to its own anchors are many, and are kept only if they fail.
            elif to_fragment and is_among(to_fragment["url"][len(own_url) + 1 :], self._places):
                continue
            if to_fragment:
                to_fragments.setdefault(to_fragment["url"], to_fragment)
        is_lazy = b"data-b" in self._page.utf8
        # One at a time is quicker than all in one.
        for selector in _WITH_BACKGROUNDS + _WITH_LAZY_BACKGROUNDS * is_lazy:
            for node in tree.css(selector):
                self.add(backgrounds_of(node))

    def add(self, named: Named) -> None:
        self._resolve(named, (self.links, self.images))

    def _collect_from(self, node: Node, tag: str, is_nested: bool) -> None:
        if tag == "noframes":
            inner = text_of(node)  # the parser keeps its content as text
        else:
            self.add(named_by(node, tag))
            inner = tag == "iframe" and node.attrs.get("srcdoc") or ""
        if inner and not is_nested:
            self.collect(parse(inner), is_nested=True)

    def _read_element(self, node: Node, markup: str) -> _Entries:
        entries: _Entries = {}, {}
        self._remember(markup, entries, self._resolve(named_by(node, node.tag), entries))
        return entries

    def _resolve(self, named: Named, into: _Entries) -> Reach:
        """Returns the least reach among the URLs."""
        least = Reach.SITE
        for written, kind, label in named:
            if not written or not written.strip(SPACE):
                continue
            url, reach = self._hrefs.absolute(written)
            least = min(least, reach)
            if url and kind == IMAGE:
                into[1][url, label] = {"url": url, "alt": label}
            elif url:
                into[0][url, kind, "", label, False] = _link(url, kind, "", label, False)
        return least

    def _read_anchor(self, node: Node, markup: str) -> _Anchor | None:
        page, attributes = self._page, node.attributes
        name = "href" if "href" in attributes else "xlink:href"
        if name not in attributes:
            return None
        written = attributes[name] or ""
        if written[:1] == "#" and page.base == page.url:
            if written[1:] in self._places or not (page.options.fragments or page.is_rendered):
                return None
        url, reach = self._hrefs.absolute(written)
        if url is None:
            return None
        _, mark, fragment = written.strip(SPACE).partition("#")
        if page.is_rendered and (route := route_in(fragment)):
            url, mark = url + route, ""
        text = label_of(node) if node.tag_id == ANCHOR else collapse(attributes.get("alt") or "")
        nofollow = "rel" in attributes and "nofollow" in relations_of(attributes)
        key = url, "link", text, optional_text(attributes, "title"), nofollow
        is_to_place = mark and names_a_place(fragment) and url.startswith(("http", "file:"))
        anchor: _Anchor = (
            key,
            _link(*key),
            url if mark else None,
            {"url": f"{url}#{fragment}", "text": text} if is_to_place and "#" not in url else None,
        )
        self._remember(markup, anchor, reach)
        return anchor

    def _remember(self, markup: str, given: _Anchor | _Entries, reach: Reach) -> None:
        if reach and 0 < len(markup) < _LONGEST_REMEMBERED:
            known = self._in_site if reach is Reach.SITE else self._in_folder
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            known[markup] = given


@lru_cache(maxsize=4)
def _read_in_site(root: str, encoding: str, is_rendered: bool) -> dict[str, Any]:
    return {}


@lru_cache(maxsize=8)
def _read_in_folder(folder: str, encoding: str, is_rendered: bool) -> dict[str, Any]:
    return {}


def _link(url: str, kind: str, text: str, title: str | None, nofollow: bool) -> Link:
    return {"url": url, "kind": kind, "text": text, "title": title, "nofollow": nofollow}


def _without_session_ids(found: Fields, page: Page) -> Fields:
    """Only in links to the page's own site: another site's parameters are its own affair."""
    urls = [u for u in map(itemgetter("url"), found["links"]) if "?" in u or ";" in u or "(" in u]
    if not urls or not (home := origin_of(page.url)):
        return found
    own = [url for url in urls if (origin := origin_of(url)) and site_of(origin) == site_of(home)]
    changes = without_parameters(own, page.options.ignore_params)
    for name in ("links", "fragment_links") if changes else ():
        entries = {}
        for entry in found[name] or ():
            url, mark, fragment = entry["url"].partition("#")
            entry = {**entry, "url": changes.get(url, url) + mark + fragment}
            entries[tuple(entry.values())] = entry
        found[name] = found[name] and list(entries.values())
    return found
