"""Builds the search index from a crawl folder's rows and archive."""
import sqlite3
from concurrent.futures import BrokenExecutor
from contextlib import closing
from pathlib import Path
from typing import Callable, Iterator

from ..errors import UserError
from ..page.extraction import Document
from ..storage.files import replacing
from ..storage.folder import ARCHIVE, INDEX, ROWS
from ..storage.rows import read_rows
from ..storage.warc import archived_rows, crawl_arguments
from .index import stamp_of
from .terms import indexed, title_key
from .workers import Entry, words_of

_OPTIONS = """content='', tokenize="unicode61 remove_diacritics 0 categories 'L* N* Co M*'" """
_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE source (stamp);
CREATE TABLE pages (id INTEGER PRIMARY KEY, url UNIQUE, title, title_key, description, anchors);
CREATE INDEX by_title ON pages (title_key);
CREATE TABLE texts (url UNIQUE, text);
CREATE TABLE images (id INTEGER PRIMARY KEY, url, alt, page, UNIQUE (url, alt));
CREATE VIRTUAL TABLE page_words USING fts5(title, description, anchors, text, {_OPTIONS});
CREATE VIRTUAL TABLE image_words USING fts5(alt, {_OPTIONS});
CREATE TEMP TABLE waiting (url PRIMARY KEY, text);
CREATE TEMP TABLE anchors (url, text, PRIMARY KEY (url, text)) WITHOUT ROWID;
CREATE TEMP TABLE redirects (url PRIMARY KEY, target);
"""
_AFTER_ROWS = """
INSERT OR IGNORE INTO anchors SELECT target, text FROM redirects JOIN anchors USING (url);
UPDATE pages SET anchors = (SELECT group_concat(text, ' · ') FROM anchors WHERE url = pages.url);
INSERT INTO image_words (rowid, alt) SELECT id, indexed(alt) FROM images;
"""
_WAITING = "SELECT id, url, title, description, anchors, text FROM waiting JOIN pages USING (url)"
_ADD_WORDS = "INSERT INTO page_words (rowid, title, description, anchors, text) VALUES (?,?,?,?,?)"


def build(folder: Path, progress: Callable[[str], None]) -> None:
    stamp, archive = stamp_of(folder), folder / ARCHIVE
    encoding = (archive.exists() and crawl_arguments(archive) or {}).get("encoding")
    with replacing(folder / INDEX) as draft, closing(sqlite3.connect(draft)) as database:
        database.create_function("indexed", 1, indexed)
        database.executescript(_SCHEMA)
        total = _add_rows(database, folder, progress)
        database.executescript(_AFTER_ROWS)
        try:
            for done, words in enumerate(words_of(_entries(database, archive), encoding), 1):
                database.execute("INSERT INTO texts VALUES (?, ?)", (words.url, words.text))
                database.execute(_ADD_WORDS, (words.id, *words.columns))
                progress(f"indexed {done:,} of {total:,} pages")
        except BrokenExecutor:
            raise UserError("A process that was reading pages was killed. Try again.") from None
        database.execute("INSERT INTO source VALUES (?)", (stamp,))
        database.commit()


def _add_rows(database: sqlite3.Connection, folder: Path, progress: Callable[[str], None]) -> int:
    pages = 0
    for row in read_rows(folder / ROWS):
        if row.outcome == "redirect":
            database.execute("REPLACE INTO redirects VALUES (?, ?)", (row.url, row.final_url))
        if not row.is_page:
            continue
        pages += 1
        database.execute(
            "REPLACE INTO pages (url, title, title_key, description) VALUES (?, ?, ?, ?)",
            (row.url, row.title, title_key(row.title or ""), row.description),
        )
        links = [link for link in row.links or () if link["url"] != row.url]
        anchors = [
            (link["url"], text) for link in links for text in (link["text"], link["title"]) if text
        ]
        database.executemany("INSERT OR IGNORE INTO anchors VALUES (?, ?)", anchors)
        # All the text there is, unless the archive has the page.
        text = row.text or ""
        if row.h1 and row.h1 not in text:
            text = f"{row.h1} {text}".rstrip()
        database.execute("REPLACE INTO waiting VALUES (?, ?)", (row.url, text or None))
        database.executemany(
            "INSERT OR IGNORE INTO images (url, alt, page) VALUES (?, ?, ?)",
            [(image["url"], image["alt"], row.url) for image in row.images or () if image["alt"]],
        )
        progress(f"read the rows of {pages:,} pages")
    return pages


def _entries(database: sqlite3.Connection, archive: Path) -> Iterator[Entry]:
    """Each page once. The archive also holds bodies that are no page, such as stylesheets."""
    for row, exchange in archived_rows(archive) if archive.exists() else ():
        found = database.execute(f"{_WAITING} WHERE url = ?", (row.url,)).fetchone()
        if exchange and found:
            database.execute("DELETE FROM waiting WHERE url = ?", (row.url,))
            yield Entry(*found)._replace(text=None, document=Document.of(exchange))
    yield from (Entry(*found) for found in database.execute(_WAITING))
