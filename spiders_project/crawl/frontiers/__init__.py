"""Which URLs of a site are still to do: in one process, or in Redis."""
from typing import TYPE_CHECKING, Any, Iterable, Iterator, Protocol

if TYPE_CHECKING:
    from ...items import Row
    from ...visits import Visit


class Frontier(Protocol):
    """A visit is sent, finished with its row, let out once that is certain, and acknowledged."""

    def __len__(self) -> int:
        """How many visits are left."""

    async def start(self, earlier_rows: "Iterable[Row]", waiting_rows: "Iterable[Row]") -> None:
        """Sends the seeds and what an earlier run left to do."""

    async def emptied(self) -> None:
        """Returns when no visit is left."""

    def claim(self, url: str) -> "Visit | None":
        """The visit of a page that a redirect has already fetched, if it is free to be had."""

    def add_row(self, row: "Row") -> None:
        """For a URL that was fetched outside the frontier, unless it is known already."""

    def finish(self, visit: "Visit", row: "Row") -> None:
        """Takes a visit's row, and queues what that leads to."""

    def ready_rows(self, even_uncertain: bool = False) -> "Iterator[Row]":
        """Lets out the rows whose depth and referrer can no longer change."""

    def waiting_rows(self) -> "Iterable[Row]":
        """The pages that were fetched, and have not been let out."""

    def acknowledge(self, url: str) -> None:
        """The row has been through the pipelines, whether they kept it or not."""

    async def close(self) -> dict[str, Any]:
        """What it knows of the crawl as a whole, by the names in crawl.json."""
