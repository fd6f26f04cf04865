"""When each host may next be asked, by the delays and pauses that bind every worker."""
import time


class Turns:
    """For one process. Workers share theirs through a subclass."""

    def __init__(self) -> None:
        self._opens_at: dict[str, float] = {}

    def closed_for(self, host: str) -> float:
        return max(self._opens_at.get(host, 0) - time.monotonic(), 0) if self._opens_at else 0

    async def take(self, host: str, gap: float) -> float:
        """Returns the seconds left to wait, or 0 and closes the host for `gap` seconds."""
        wait = self.closed_for(host)
        if not wait and gap:
            self.close(host, gap)
        return wait

    def pause(self, host: str, seconds: float) -> None:
        """Closes the host because it has asked for that."""
        self.close(host, seconds)

    def close(self, host: str, seconds: float) -> None:
        self._opens_at[host] = max(self._opens_at.get(host, 0), time.monotonic() + seconds)
