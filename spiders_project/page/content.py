"""A page's content: its text without menus, headers, footers and cookie notices.

Any page loses what is marked as such. One that calls itself an article is narrowed further, to the
box that holds its paragraphs. That would cut most of a listing, a product page or a manual.
"""
import re
from itertools import accumulate

from .box_roles import Role, role_of
from .extraction import Page
from .outline import LINE_END, LINK_END, LINK_START, Box, outline_of
from .tree import Node, label_of, text_of

_LINK = re.compile(f"{LINK_START}[^{LINK_END}]*|^[^{LINK_START}{LINK_END}]*{LINK_END}")
_TIMING = re.compile(
    r"\b(?:generated|rendered|created|served|loaded|executed|queries|(?:load|execution) time)\b"
    r".{0,40}?(?:\d ?(?:ms|s|secs?|(?:milli)?seconds?)\b|\d:\d\d:\d\d)",
    re.I,
)
_LONGEST_TIMING, _LONGEST_NOTICE = 120, 2000
# In bytes of UTF-8, which are closer than characters to how much is said in any script.
_SENTENCE, _LEAST_PROSE = 60, 250
_MOST_OF_THE_PROSE, _MOSTLY_LINKS = 0.8, 0.7
_LONGEST_EXCERPT = 100  # words
_PARTS_OF_TEXT = ("ul", "table", "blockquote")
_MOST_LOOKED_INTO = 40  # boxes can be nested, so looking into every one could take very long


def content_text(page: Page, types: str) -> str:
    """With LINE_END between its lines, and its white space as in the source.

    `types` has the page's Open Graph and schema.org types.
    """
    body = page.tree.body
    if body is None:
        return ""
    types = types.lower()  # shops often call a product an article too
    is_article = ("article" in types or "posting" in types) and "product" not in types
    mains = (page.tree.tags("main") or body.css("[role=main]"))[:_MOST_LOOKED_INTO]
    if len(mains) > 1:
        mains.sort(key=lambda main: ("hidden" in main.attrs, -len(text_of(main))))
    text = _Content(mains[0], is_article).text() if mains else ""
    return _without_timing(text if text.strip() else _Content(body, is_article).text())


class _Content:
    def __init__(self, root: Node, is_article: bool) -> None:
        self._passages, boxes, self._headline = outline_of(root, is_article, skips_menus=True)
        self._is_article = is_article
        self._looks_left = _MOST_LOOKED_INTO
        self._before = [0, *accumulate(map(len, map(str.strip, self._passages)))]
        self._boxes = [(box, role_of(box.node)) for box in boxes]
        self._main = Box(root, 0, len(self._passages))
        if root.tag == "body":
            self._main = self._likely_main()
            self._boxes = self._inside(self._main)
        self._is_whole_body = self._main.node.tag == "body"

    def text(self) -> str:
        done = 0
        for box, role in self._boxes:
            if (role or self._is_whole_body) and box.start >= done and self._is_frame(box, role):
                self._passages[box.start : box.end] = [""] * (box.end - box.start)
                done = box.end
        lines = self._article() if self._is_article else None
        text = LINE_END.join(lines or self._passages[self._main.start : self._main.end])
        return text.replace(LINK_START, "").replace(LINK_END, "")

    def _likely_main(self) -> Box:
        whole = self._size(self._main)
        likely = (
            box
            for box, role in self._boxes
            if role in (Role.CONTENT, Role.STORY)
            and self._has_headline(box)
            and self._size(box) > whole / (2 if role is Role.STORY else 10)
        )
        return max(likely, key=self._size, default=self._main)

    def _is_frame(self, box: Box, role: Role | None) -> bool:
        """A wrapper's class may name what is beside the content, so size and headline count too."""
        if role is None:  # links above the headline are a menu, marked or not
            return box.end <= (self._headline or 0) and self._is_menu(box)
        is_small = 2 * self._size(box) < self._size(self._main)
        if self._has_headline(box):
            return role is Role.HEADER and self._is_article and is_small
        if role is Role.HEADER:
            is_banner = self._is_article or self._is_whole_body
            return is_banner and (is_small or self._headline is not None)
        if role is Role.COMMENTS:
            return is_small or self._is_article or self._headline is not None
        if role is Role.NOTICE:
            return is_small or self._size(box) < _LONGEST_NOTICE
        if role is Role.FRAME or role is Role.ASIDE and self._is_article:
            return is_small or box.node.tag in ("nav", "footer", "aside") or self._is_menu(box)
        return role is Role.LINKS and self._is_menu(box)

    def _article(self) -> list[str] | None:
        """The smallest box with most of the prose, less its lines of links."""
        lines = [list(filter(str.strip, passage.split(LINE_END))) for passage in self._passages]
        before = [0.0, *accumulate(sum(map(_weight, each)) if each else 0 for each in lines)]

        def weight(box: Box) -> float:
            return before[box.end] - before[box.start]

        scope = self._main
        texts = [box for box, role in self._boxes if role is Role.STORY_TEXT]
        stories = [box for box, role in self._boxes if role is Role.STORY and weight(box)]
        for box in [*filter(self._has_headline, stories), *(texts if len(texts) == 1 else ())]:
            if weight(box) > max(_LEAST_PROSE, weight(scope) / 4):
                scope = box
        inside = (box for box, _ in self._inside(scope) if weight(box) > _LEAST_PROSE)
        candidates = [scope, *(box for box in inside if box.node.tag not in _PARTS_OF_TEXT)]
        most = max(map(weight, candidates))
        if most < _LEAST_PROSE:
            return None
        heavy = (box for box in candidates if weight(box) >= _MOST_OF_THE_PROSE * most)
        best = min(heavy, key=lambda box: box.end - box.start)
        if self._is_listing(best, stories):
            return None
        return [line for each in lines[best.start : best.end] for line in each if _weight(line) > 0]

    def _is_listing(self, box: Box, stories: list[Box]) -> bool:
        """Blogs call their lists of posts articles too."""
        titles = box.node.css(':is(h2, h3) > a:not([href^="#"])')[:_MOST_LOOKED_INTO]
        shown = "".join(self._passages[box.start : box.end]) if titles else ""
        posts = sum(box.start < story.start < box.end for story in stories)
        linked = sum(f"{LINK_START}{text_of(title)}{LINK_END}" in shown for title in titles)
        return posts > 2 or linked > 2 and linked * _LONGEST_EXCERPT > len(shown.split())

    def _is_menu(self, box: Box) -> bool:
        self._looks_left -= 1
        if self._looks_left < 0 or not (links := box.node.css("a[href]")):
            return False
        shown = "".join(self._passages[box.start : box.end]).replace(LINK_START, "")
        linked = "".join("".join(map(label_of, links)).split())
        return len(linked) > _MOSTLY_LINKS * len("".join(shown.replace(LINK_END, "").split()))

    def _inside(self, outer: Box) -> list[tuple[Box, Role | None]]:
        return [each for each in self._boxes if outer.start < each[0].start < outer.end]

    def _has_headline(self, box: Box) -> bool:
        return self._headline is not None and box.start <= self._headline < box.end

    def _size(self, box: Box) -> int:
        """Before anything was dropped."""
        return self._before[box.end] - self._before[box.start]


def _weight(line: str) -> float:
    """How much it speaks for its box being the article. A line of links speaks against."""
    line = line.strip()
    if "  " in line or "\t" in line:
        line = " ".join(line.split())
    size, linked = len(line.encode()), 0
    if LINK_START in line or LINK_END in line:
        linked = len("".join(_LINK.findall(line)).encode())
    if linked > _MOSTLY_LINKS * size:
        return -0.5 * size
    return size - linked if size > _SENTENCE else 0.2 * size


def _without_timing(text: str) -> str:
    """A last line such as "Generated in 0.02 s" differs at every visit."""
    start, _, last = text.rstrip().rpartition(LINE_END)
    return start if len(last) < _LONGEST_TIMING and _TIMING.search(last) else text
