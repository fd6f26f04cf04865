"""Which row of one crawl is which row of the other, worked out in SQLite.

It leaves these tables. `pairs` has the rows that match under different URLs. `old_only` and
`new_only` have those with no match, and `old_unseen` and `new_unseen` those of which the other
crawl can say nothing.
"""
import sqlite3

from .addresses import Addresses, without_tokens
from .crawls import Crawl

_ONLY = """
CREATE TABLE {side}_only (key PRIMARY KEY, shape, referrer);
INSERT INTO {side}_only SELECT key, without_tokens(key), key_of(referrer) FROM {side}
    WHERE key NOT IN (SELECT key FROM {other});
CREATE INDEX {side}_by_referrer ON {side}_only (referrer);
CREATE TABLE {side}_tokens AS SELECT key, shape, outcome, title,
    row_number() OVER (PARTITION BY shape, outcome, title ORDER BY text_hash, key) AS nth
    FROM {side}_only JOIN {side} USING (key) WHERE shape != key;
CREATE INDEX {side}_by_shape ON {side}_tokens (shape, nth, title);
"""
_PAIR_TOKENS = """
CREATE TABLE pairs (old_key UNIQUE, new_key UNIQUE, is_move);
INSERT INTO pairs SELECT o.key, n.key, 0 FROM old_tokens o JOIN new_tokens n
    ON (n.shape, n.nth, n.outcome, n.title) IS (o.shape, o.nth, o.outcome, o.title);
"""
_DROP_PAIRED = """
DELETE FROM old_only WHERE key IN (SELECT old_key FROM pairs);
DELETE FROM new_only WHERE key IN (SELECT new_key FROM pairs);
"""
# The other crawl saw a link to it and went no further, or never read the page that leads to it.
_UNSEEN = """
CREATE TABLE {side}_unseen (key PRIMARY KEY);
WITH RECURSIVE unseen (key) AS (
    SELECT own.key FROM {side}_only own LEFT JOIN {other} parent ON parent.key = own.referrer
    WHERE {also}
        OR shape IN (SELECT without_tokens(key_of(url)) FROM {other}_linked)
        OR parent.outcome IN ('blocked', 'skipped')
        OR parent.outcome = 'ok' AND NOT parent.is_read
    UNION SELECT own.key FROM unseen JOIN {side}_only own ON own.referrer = unseen.key
) INSERT INTO {side}_unseen SELECT key FROM unseen;
DELETE FROM {side}_only WHERE key IN {side}_unseen;
"""
# Several pages that redirect to one were merged into it, unless one of them has its title.
_REDIRECTED = """
INSERT INTO pairs SELECT key, landing, 1 FROM (
    SELECT old.key, page.key AS landing, old.title IS page.title AS is_alike,
        count(*) OVER (PARTITION BY page.key) AS rivals,
        sum(old.title IS page.title) OVER (PARTITION BY page.key) AS alike
    FROM new JOIN old USING (key) JOIN new page ON page.key = key_of(new.target)
    WHERE new.outcome = 'redirect' AND old.is_page AND NOT new.is_page AND page.is_page
        AND page.key IN (SELECT key FROM new_only)
) WHERE rivals = 1 OR is_alike AND alike = 1;
"""
_SAME_CONTENT = """
CREATE TABLE gone AS SELECT old.key, old.title, old.{hash} AS hash
    FROM old LEFT JOIN new USING (key)
    WHERE old.is_page AND (old.key IN (SELECT key FROM old_only) OR new.status IN (404, 410))
    GROUP BY old.title, hash HAVING count(*) = 1;
CREATE INDEX gone_by_hash ON gone (hash, title);
INSERT INTO pairs SELECT gone.key, come.key, 1 FROM (
    SELECT key, title, {hash} AS hash FROM new_only JOIN new USING (key) WHERE is_page
    GROUP BY title, hash HAVING count(*) = 1
) come JOIN gone ON gone.hash = come.hash AND gone.title IS come.title;
"""


def match(database: sqlite3.Connection, old: Crawl, new: Crawl, addresses: Addresses) -> None:
    database.create_function("key_of", 1, lambda url: url and addresses.key(url))
    database.create_function("without_tokens", 1, without_tokens)
    _set_keys(database, addresses)
    for side, other in ("old", "new"), ("new", "old"):
        database.executescript(_ONLY.format(side=side, other=other))
    database.executescript(_PAIR_TOKENS + _DROP_PAIRED)
    # A crawl that fell short cannot show that a URL is gone. It can show that a link is new.
    gone_is_unknown = "1" if new.shortfall else _unlinked(new, "old")
    database.executescript(_UNSEEN.format(side="old", other="new", also=gone_is_unknown))
    database.executescript(_UNSEEN.format(side="new", other="old", also=_unlinked(old, "new")))
    has_text = not (old.lacks("text_hash") or new.lacks("text_hash"))
    same_content = _SAME_CONTENT.format(hash="text_hash" if has_text else "content_hash")
    database.executescript(_REDIRECTED + _DROP_PAIRED + same_content + _DROP_PAIRED)


def _set_keys(database: sqlite3.Connection, addresses: Addresses) -> None:
    for side, home in zip(("old", "new"), addresses.homes or (None, None)):
        database.execute(f"UPDATE {side} SET key = {'key_of(url)' if home else 'url'}")
        if home:  # staging may link to production as well, and its own row for a path counts
            database.execute(
                f"DELETE FROM {side} WHERE rowid IN (SELECT id FROM (SELECT rowid AS id,"
                " row_number() OVER (PARTITION BY key ORDER BY instr(url, ?) != 1, url) AS nth"
                f" FROM {side}) WHERE nth > 1)",
                (home + "/",),
            )
        database.execute(f"CREATE UNIQUE INDEX {side}_by_key ON {side} (key)")


def _unlinked(other: Crawl, side: str) -> str:
    """As SQL, the URLs that no link leads to and that the other crawl had no way to find."""
    if other.shortfall:
        return "own.referrer IS NULL"
    if "in_sitemap" in other.missing_fields:
        return f"own.referrer IS NULL AND (SELECT in_sitemap FROM {side} WHERE key = own.key)"
    return "0"
