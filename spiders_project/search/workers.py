"""Turns pages into the words that are indexed, on every core."""
import os
import signal
from collections import deque
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import Iterable, Iterator, NamedTuple

from ..page.extraction import Document, Options, Page
from ..page.pool.processes import usable_cores
from ..page.visible import visible_text
from .terms import indexed

_BATCH_BYTES = 512 * 1024
_MOST_WORKERS = 8  # the one process that writes the index cannot keep more busy


class Entry(NamedTuple):
    id: int
    url: str
    title: str | None
    description: str | None
    anchors: str | None
    text: str | None  # from the row
    document: Document | None = None  # from the archive; its visible text is used instead


class Words(NamedTuple):
    id: int
    url: str
    text: str | None
    columns: list[str]  # title, description, anchors and text, as they are indexed


def words_of(entries: Iterable[Entry], encoding: str | None) -> Iterator[Words]:
    """In the order given. Only a few batches are under way at once, so memory stays flat."""
    workers = min(usable_cores(), _MOST_WORKERS)
    under_way: deque[Future[list[Words]]] = deque()
    with ProcessPoolExecutor(workers, get_context("fork"), _follow_parent) as pool:
        for batch in _batches(entries):
            under_way.append(pool.submit(_read, batch, encoding))
            if len(under_way) > 3 * workers:
                yield from under_way.popleft().result()
        for oldest in under_way:
            yield from oldest.result()


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += 1024 + len(entry.document.body if entry.document else entry.text or "")
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read(batch: list[Entry], encoding: str | None) -> list[Words]:
    found = []
    for id, url, title, description, anchors, text, document in batch:
        if document:
            text = visible_text(Page(document, Options(encoding=encoding)))
        columns = [indexed(each or "") for each in (title, description, anchors, text)]
        found.append(Words(id, url, text, columns))
    return found


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent is killed."""

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
