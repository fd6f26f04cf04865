"""The search index: SQLite FTS5. This reads it, and building.py writes it."""
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ..storage.folder import ARCHIVE, INDEX, ROWS
from ..web.text import for_terminal
from .snippets import Snippet, snippet_of
from .terms import indexed, pattern_for, phrases_of, title_key

_VERSION = 1  # an index of any other version is built again
# The whole title first, then all the words in the title, then by weighted BM25.
_FIND_PAGES = """
SELECT url, title, description, text, anchors FROM (
    SELECT rowid AS id,
        (rowid IN (SELECT id FROM pages WHERE title_key = :key))
        + (rowid IN (SELECT id FROM pages WHERE title_key = :key AND title = :query COLLATE NOCASE))
        + (rowid IN (SELECT rowid FROM page_words(:in_title))) AS tier,
        bm25(page_words, 10, 4, 3, 1) AS score
    FROM page_words(:match) ORDER BY tier DESC, score LIMIT :limit
) JOIN pages USING (id) LEFT JOIN texts USING (url) ORDER BY tier DESC, score, url
"""
_FIND_IMAGES = """
SELECT url, images.alt, page FROM image_words(:match) JOIN images ON id = image_words.rowid
ORDER BY rank, url LIMIT :limit
"""


class Hit(NamedTuple):
    url: str
    title: str | None
    snippet: Snippet
    page: str | None = None  # that shows the image


def is_fresh(folder: Path) -> bool:
    try:
        with _reading(folder) as database:
            return bool(database.execute("SELECT * FROM source").fetchone() == (stamp_of(folder),))
    except sqlite3.DatabaseError:
        return False


def search(folder: Path, query: str, images: bool, limit: int) -> list[Hit]:
    query = for_terminal(query)  # SQLite refuses NUL and undecodable bytes
    phrases = phrases_of(query)
    if not phrases:
        return []
    # Quoted, nothing that a user types is query syntax.
    match = " ".join('"' + indexed(phrase).replace('"', " ") + '"' for phrase in phrases)
    values = {
        "match": match,
        "in_title": f"title: ({match})",
        "key": title_key(query),
        "query": query,
        "limit": min(limit, 2**62),
    }
    pattern = pattern_for(phrases)
    with _reading(folder) as database:
        if images:
            found = database.execute(_FIND_IMAGES, values)
            return [Hit(url, alt, snippet_of([alt], pattern), page) for url, alt, page in found]
        return [
            Hit(url, title, snippet_of([text or "" for text in texts], pattern))
            for url, title, *texts in database.execute(_FIND_PAGES, values)
        ]


def _reading(folder: Path) -> "closing[sqlite3.Connection]":
    return closing(sqlite3.connect(f"{(folder / INDEX).absolute().as_uri()}?mode=ro", uri=True))


def stamp_of(folder: Path) -> str:
    sources = [path.stat() for name in (ROWS, ARCHIVE) if (path := folder / name).exists()]
    return repr((_VERSION, [(source.st_size, source.st_mtime_ns) for source in sources]))
