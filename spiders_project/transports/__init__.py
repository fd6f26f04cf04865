"""A request in, an exchange out: from the network, a folder or a browser."""
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from ..items import Exchange
    from .messages import Fetch


class Transport(Protocol):
    async def exchange(self, request: "Fetch") -> "Exchange":
        """A failure of the URL or its host is an exchange with a fault.

        Trouble on this machine is waited out, or raises UserError.
        """

    async def close(self) -> None:
        """Releases connections and processes."""
