"""What a box is for, judged by its tag, its ARIA role and the words in its class and id."""
import re
from enum import Enum
from functools import lru_cache

from .outline import is_hidden
from .tree import Node


class Role(Enum):
    CONTENT = "the content, by its name alone"
    STORY = "an article or a post"
    STORY_TEXT = "an article's text, by its microdata"
    HEADER = "the site's banner, or else the top of the content"
    FRAME = "what surrounds content: a menu, a sidebar, a footer"
    NOTICE = "a cookie notice or a footer, which on a short page may be most of the text"
    COMMENTS = "what readers wrote, which may be longer than the content"
    ASIDE = "content on most pages, but no part of an article's text: a caption, a byline"
    LINKS = "a frame if it is mostly links. A restaurant's `menu` is not"


def _words(role: Role, words: str) -> dict[str, Role]:
    return dict.fromkeys(words.split(), role)


_BY_TAG = {
    **_words(Role.STORY, "article"),
    **_words(Role.HEADER, "header"),
    **_words(Role.FRAME, "nav footer aside button"),
    **_words(Role.NOTICE, "dialog"),
    **_words(Role.ASIDE, "figure figcaption form"),
}
_BY_ARIA = {
    **_words(Role.FRAME, "navigation banner complementary search menu menubar"),
    **_words(Role.NOTICE, "contentinfo dialog alertdialog"),
}
_BY_WORD = {
    **_words(Role.HEADER, "header masthead"),
    **_words(Role.LINKS, "menu more tags toolbar links"),
    **_words(Role.NOTICE, "cookie consent gdpr cookiebar footer colophon copyright"),
    **_words(Role.COMMENTS, "comments comment commentlist disqus respond"),
    **_words(
        Role.FRAME,
        "nav navbar navigation navheader navfooter docnav subnav topnav sidenav topbar breadcrumb"
        " breadcrumbs pagination pager sidebar"
        " modal popup newsletter subscribe subscription signup share sharing social related"
        " recommended recommendations trending popular upsells ad ads advert advertisement"
        " sponsored skip",
    ),
    **_words(
        Role.ASIDE,
        "caption credit credits byline author bio meta metadata date timestamp dateline gallery"
        " slideshow carousel video player promo teaser cta print disclaimer",
    ),
}
_STRONGEST_FIRST = (Role.COMMENTS, Role.NOTICE, Role.FRAME, Role.HEADER, Role.ASIDE, Role.LINKS)
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+")
# These classes describe the post or the layout, as in `tag-cookies` and `has-sidebar`.
_DESCRIBING = re.compile(r"(?:[a-z]+_)?(?:tag|category|cat|has|no|with|is|format|type)[-_]|.*[:\[]")
_CONTENT = re.compile("(?:main|page|site)?[-_]?content|main|primary", re.I)
_NOTES = re.compile("note|admonition|callout|topic")
_LONGEST_LABELS = 500


def role_of(box: Node) -> Role | None:
    attributes, name = box.attributes, box.tag
    if not attributes:
        return _BY_TAG.get(name)
    get = attributes.get
    if "hidden" in attributes and is_hidden(box) or get("aria-hidden") == "true":
        return Role.FRAME
    if "style" in attributes and "display:none" in (get("style") or "").replace(" ", ""):
        return Role.FRAME
    if get("itemprop") == "articleBody":
        return Role.STORY_TEXT
    labels = get("class") or ""
    # In manuals, a section's id is made from its heading, and may hold any word.
    if "id" in attributes and name != "section" and "sect" not in labels:
        labels = f"{get('id')} {labels}"
    return _role(name, _BY_ARIA.get(get("role")), labels[:_LONGEST_LABELS])


@lru_cache(maxsize=4096)
def _role(name: str, by_aria: Role | None, labels: str) -> Role | None:
    if name == "aside" and _NOTES.search(labels):
        return None
    role = by_aria or _BY_TAG.get(name)
    if role not in (None, Role.ASIDE):
        return role
    telling = [label for label in labels.split() if not _DESCRIBING.match(label)]
    roles = [role, *(_BY_WORD.get(word.lower()) for word in _WORD.findall(" ".join(telling)))]
    otherwise = Role.CONTENT if any(map(_CONTENT.fullmatch, telling)) else None
    return next((each for each in _STRONGEST_FIRST if each in roles), otherwise)
