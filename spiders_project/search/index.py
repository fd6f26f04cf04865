"""The search index: SQLite FTS5, built from a crawl folder's rows and archive."""
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

from ..storage.files import replacing
from ..storage.folder import ARCHIVE, INDEX, ROWS
from ..storage.rows import read_rows
from ..web.text import for_terminal
from .snippets import Snippet, snippet_of
from .terms import indexed, pattern_for, phrases_of, title_key

_VERSION = 1  # an index of any other version is built again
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
CREATE TEMP TABLE anchors (url, text, PRIMARY KEY (url, text)) WITHOUT ROWID;
CREATE TEMP TABLE redirects (url PRIMARY KEY, target);
"""
_INDEX_WORDS = """
INSERT OR IGNORE INTO anchors SELECT target, text FROM redirects JOIN anchors USING (url);
UPDATE pages SET anchors = (SELECT group_concat(text, ' · ') FROM anchors WHERE url = pages.url);
INSERT INTO page_words (rowid, title, description, anchors, text)
    SELECT id, indexed(title), indexed(description), indexed(anchors), indexed(text)
    FROM pages LEFT JOIN texts USING (url);
INSERT INTO image_words (rowid, alt) SELECT id, indexed(alt) FROM images;
"""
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
            return bool(database.execute("SELECT * FROM source").fetchone() == (_stamp(folder),))
    except sqlite3.DatabaseError:
        return False


def build(folder: Path, progress: Callable[[str], None]) -> None:
    stamp = _stamp(folder)
    with replacing(folder / INDEX) as draft, closing(sqlite3.connect(draft)) as database:
        database.create_function("indexed", 1, lambda text: indexed(text or ""))
        database.executescript(_SCHEMA)
        total = _add_rows(database, folder, progress)
        for done, (url, text) in enumerate(_page_texts(folder), 1):
            database.execute("REPLACE INTO texts VALUES (?, ?)", (url, text))
            progress(f"read the text of {done:,} of {total:,} pages")
        database.executescript(_INDEX_WORDS)
        database.execute("INSERT INTO source VALUES (?)", (stamp,))
        database.commit()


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


def _stamp(folder: Path) -> str:
    sources = [path.stat() for name in (ROWS, ARCHIVE) if (path := folder / name).exists()]
    return repr((_VERSION, [(source.st_size, source.st_mtime_ns) for source in sources]))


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
        if row.h1:  # all the visible text there is, unless the archive has more
            database.execute("REPLACE INTO texts VALUES (?, ?)", (row.url, row.h1))
        database.executemany(
            "INSERT OR IGNORE INTO images (url, alt, page) VALUES (?, ?, ?)",
            [(image["url"], image["alt"], row.url) for image in row.images or () if image["alt"]],
        )
        progress(f"read the rows of {pages:,} pages")
    return pages


def _page_texts(folder: Path) -> Iterator[tuple[str, str]]:
    if not (folder / ARCHIVE).exists():
        return
    # Only building needs the parser and warcio; a query should not wait for them.
    from ..page.extraction import Document, Options, Page
    from ..page.visible import visible_text
    from ..storage.warc import archived_rows, crawl_arguments

    encoding = (crawl_arguments(folder / ARCHIVE) or {}).get("encoding")
    for row, exchange in archived_rows(folder / ARCHIVE):
        if exchange and row.content_type != "text/css" and row.anchors is None and not row.reason:
            yield row.url, visible_text(Page(Document.of(exchange), Options(encoding=encoding)))
