"""A URL that a crawl has taken on, as a plain value."""
from dataclasses import dataclass

# Levels order the crawl. A click adds two and a redirect one, so that the target of a redirect
# comes after its source yet at the same depth. Pages that only a sitemap reaches come last.
CLICK = 2
UNLINKED = 1_000_000

# A visit of a stage other than NOW waits until no page is left to fetch; the lowest goes first.
NOW = 0
ASSETS = 2 * UNLINKED  # in-scope assets, which may yet turn out to be linked as pages
# Pages that only an outside link's redirect reaches. These wait for every check as well, so that
# the rows do not depend on when another site answers.
DETOUR = ASSETS + 1


@dataclass(slots=True, eq=False)
class Visit:
    url: str
    is_page: bool = True  # else only its status is checked
    level: int = 0
    referrer: str | None = None
    stage: int = NOW
    started: bool = False

    @property
    def clicks(self) -> int:
        return self.level % UNLINKED // CLICK

    @property
    def depth(self) -> int | None:
        return self.clicks if self.level < UNLINKED else None

    def is_nearer_than(self, other: "Visit") -> bool:
        """The referrer breaks ties, so that the order of answers never shows in a row."""
        if self.level != other.level:
            return self.level < other.level
        return (self.referrer or "") < (other.referrer or "")
