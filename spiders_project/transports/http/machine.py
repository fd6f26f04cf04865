"""Trouble that lies on this machine, and so says nothing of any URL."""
import asyncio
import errno
import time

_LOCAL_ERRORS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.ENETDOWN)
_BEAT_SECONDS, _STALL_SECONDS = 0.25, 1.0


class MachineTrouble(Exception):
    """Its text names the cause."""


def raise_if_local(error: Exception) -> None:
    if isinstance(error, OSError) and error.errno in _LOCAL_ERRORS:
        raise MachineTrouble(str(error.strerror).lower()) from None


class StallWatch:
    """Notices when this process did not run for a while: suspended, or starved of CPU."""

    def __init__(self) -> None:
        self._beat_at = time.monotonic()
        self._stalled_at = 0.0
        self._timer = asyncio.get_event_loop().call_later(_BEAT_SECONDS, self._beat)

    def has_stalled_since(self, moment: float) -> bool:
        self._look()
        return self._stalled_at > moment

    def close(self) -> None:
        self._timer.cancel()

    def _look(self) -> None:
        now = time.monotonic()
        if now - self._beat_at > _STALL_SECONDS:
            self._stalled_at = now
        self._beat_at = now

    def _beat(self) -> None:
        self._look()
        self._timer = asyncio.get_event_loop().call_later(_BEAT_SECONDS, self._beat)
