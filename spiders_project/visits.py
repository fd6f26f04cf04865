"""A URL that a crawl will give a row, as a plain value."""
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class Kind(IntEnum):
    """What is read of the answer. Each kind tells more than those before it."""

    STATUS = 0
    ANCHORS = 1  # a page that is not crawled, but is linked with a fragment
    STYLESHEET = 2
    PAGE = 3


class Stage(IntEnum):
    """A visit of a later stage waits until no page or stylesheet is left to fetch."""

    NOW = 0
    PAGES = 1  # one distance at a time, the nearest first
    STYLESHEETS = 2
    ASSETS = 3  # they wait because one may yet prove to be linked as a page
    # Pages that only another site's redirect leads to. They wait for every check as well, so that
    # the rows do not depend on when that site answers.
    DETOUR = 4


class Distance(NamedTuple):
    """How far a URL is from the start. The nearer of two sorts first."""

    unlinked: bool = False  # no clicks lead there: only a sitemap or an hreflang does
    clicks: int = 0
    redirected: bool = False  # so a redirect's target comes after its source, at the same depth

    @property
    def depth(self) -> int | None:
        return None if self.unlinked else self.clicks

    def after_click(self) -> "Distance":
        return Distance(self.unlinked, self.clicks + 1)

    def after_redirect(self) -> "Distance":
        return self._replace(redirected=True)


START, UNLINKED = Distance(), Distance(unlinked=True)


@dataclass(slots=True, eq=False)
class Visit:
    url: str
    kind: Kind = Kind.PAGE
    distance: Distance = START
    referrer: str | None = None
    stage: Stage = Stage.NOW
    started: bool = False

    @property
    def is_page(self) -> bool:
        return self.kind is Kind.PAGE

    @property
    def leads_on(self) -> bool:
        """Whether its answer can name further URLs."""
        return self.kind >= Kind.STYLESHEET

    @property
    def turn(self) -> tuple[Stage, Distance]:
        """Waiting visits begin together if this is the same, and the lowest first."""
        return self.stage, self.distance if self.stage is Stage.PAGES else START

    def is_nearer_than(self, other: "Visit") -> bool:
        """The referrer breaks ties, so that the order of answers never shows in a row."""
        if self.distance != other.distance:
            return self.distance < other.distance
        return (self.referrer or "") < (other.referrer or "")
