"""When each host may next be asked."""
import time
from typing import Protocol


class Turns(Protocol):
    def take_turn(self, host: str, gap: float) -> float:
        """Returns the seconds left to wait, or 0 and closes the host for `gap` seconds."""

    def pause(self, host: str, seconds: float) -> None:
        """Closes the host for at least this long."""


class LocalTurns:
    def __init__(self) -> None:
        self._opens_at: dict[str, float] = {}

    def take_turn(self, host: str, gap: float) -> float:
        wait = self._opens_at.get(host, 0) - time.monotonic()
        if wait <= 0 and gap:
            self.pause(host, gap)
        return max(wait, 0)

    def pause(self, host: str, seconds: float) -> None:
        self._opens_at[host] = max(self._opens_at.get(host, 0), time.monotonic() + seconds)
