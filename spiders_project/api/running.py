"""Runs a crawl in a process of its own.

Twisted's reactor can start only once in a process, and not inside a notebook's running loop.
"""
import codecs
import os
import pickle
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Mapping

from ..arguments import COLUMN_PREFIX, gathered
from ..errors import UserError
from ..page.pool.processes import python_command
from .loading import Crawl, load


class CrawlError(Exception):
    """The crawl failed, or `fail_on` applied. `crawl` holds whatever rows it made."""

    def __init__(self, message: str, crawl: Crawl | None = None) -> None:
        super().__init__(message)
        self.crawl = crawl


def crawl(
    url: str | list[str] | None = None,
    *,
    spider: str = "site",
    settings: Mapping[str, Any] | None = None,
    **arguments: Any,
) -> Crawl:
    """Takes the command's arguments, with a list for one that repeats and `columns` as a dict.

    Raises UserError for a bad argument or setting, and CrawlError if the command would exit 1.
    After an interrupt it returns the unfinished crawl, which `resume=True` carries on.
    """
    columns = {COLUMN_PREFIX + name: rule for name, rule in arguments.pop("columns", {}).items()}
    written = gathered({"url": url, **arguments, **columns}.items())
    if "job" in written:
        raise UserError("The argument job is for workers, which `scrapy crawl` starts.")
    with TemporaryDirectory() as scratch:
        ending = Path(scratch, "ending")
        try:
            order = pickle.dumps((spider, written, dict(settings or {}), ending))
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise UserError(
                f"A setting cannot be passed on ({error}). Name it by its path."
            ) from None
        _run_child(order)
        if not ending.exists():
            raise CrawlError("The crawl's process ended without a word. Its last lines are above.")
        status, message, folder = pickle.loads(ending.read_bytes())
    if status == UserError.exit_status:
        raise UserError(message)
    result = load(folder) if folder else None
    if status or result is None:
        raise CrawlError(message, result)
    return result


def _run_child(order: bytes) -> None:
    """Its messages pass through `sys.stderr`, which is all that a notebook shows."""
    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    with subprocess.Popen(
        python_command(f"{__package__}.child", isolated=False),
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "SITECENSUS_LIVE": "1" * is_live},
        start_new_session=True,  # so that it gets each interrupt once, from here
    ) as child:
        assert child.stdin is not None and child.stderr is not None
        child.stdin.write(order)
        child.stdin.flush()  # it stays open, and closing it tells the child that this process died
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        while True:
            try:
                if not (data := os.read(child.stderr.fileno(), 65536)):
                    child.wait()
                    return
                print(decoder.decode(data), end="", file=sys.stderr, flush=True)
            except KeyboardInterrupt:
                child.send_signal(signal.SIGINT)
