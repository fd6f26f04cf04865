"""Runs the extractors. Live, saved and archived pages all come through here."""
import hashlib
from functools import lru_cache
from importlib import import_module

import orjson

from ..errors import UserError
from ..items import BULKY_FIELDS, FaultError, References, references_in
from ..web.encodings.charset import is_final, is_plain_ascii
from .extraction import Document, Extractor, Fields, Options, Page
from .extractors.anchors import anchors
from .extractors.titles import is_streamed, past_reach, title_element, titles
from .normal_form import normalise_fields

_END_MARK = "\U0010fffd"


def read_page(document: Document, options: Options) -> Fields:
    """The row fields that come from the page. Raises FaultError for one past the limits."""
    page = Page(document, options)
    fields, choice = page.fields, page.choice
    fields["declared_encoding"] = choice.declared
    if not page.is_partial or is_final(page.body, choice):
        fields.update(encoding=choice.encoding, encoding_source=choice.source)
    if page.is_partial:
        fields.update(links=None, images=None)
    else:
        shown = page.utf8 if page.is_rendered else page.body
        fields["content_hash"] = hashlib.sha256(shown).hexdigest()
    for extractor in extractors_for(options):
        if extractor.reads_partial or not page.is_partial:
            fields.update(_users_fields(extractor, page) or extractor(page))
    return fields


def read_packed(document: Document, options: Options) -> tuple[Fields, bytes, References]:
    """The small fields, and the bulky ones as `Row.pack` takes them."""
    fields = read_page(document, options)
    bulk = {name: fields.pop(name, None) for name in BULKY_FIELDS}
    normalise_fields(bulk)
    return fields, orjson.dumps(bulk), references_in(bulk)


def references_in_json(bulk: bytes) -> References:
    return references_in(orjson.loads(bulk))


def read_anchors(document: Document, options: Options) -> list[str] | None:
    found: list[str] | None = anchors(Page(document, options))["anchors"]
    return found


def has_title_and_description(document: Document, options: Options) -> bool:
    """Whether the start of a page already gives the title and description that all of it would."""
    page = Page(document, options)
    page.utf8 += _END_MARK.encode()
    found = titles(page)
    title, description = found["title"], found["description"]
    if title is None or _END_MARK in title:
        return False
    if description is None:
        if is_streamed(title_element(page.tree)) or not past_reach(page.tree, None):
            return False
    if is_plain_ascii(page.body) or (title + (description or "")).isascii():
        return True
    return is_final(page.body, page.choice)


@lru_cache(maxsize=8)
def extractors_for(options: Options) -> list[Extractor]:
    return [each for each in map(_load, options.extractors) if each.when(options)]


def extra_fields_of(options: Options) -> dict[str, str]:
    """The names in a row's `extra`, each with the name of its type."""
    types = {
        name: "texts" if rule.startswith("xpath-all:") else "text" for name, rule in options.columns
    }
    for extractor in extractors_for(options):
        types.update(extractor.extra_fields)
    return types


def _load(path: str) -> Extractor:
    module, _, name = path.rpartition(".")
    try:
        extractor = getattr(import_module(module), name)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise UserError(f"The setting EXTRACTORS names {path}, which fails: {error}") from None
    if not isinstance(extractor, Extractor):
        raise UserError(f"The setting EXTRACTORS names {path}, which lacks @extractor.")
    return extractor


def _users_fields(extractor: Extractor, page: Page) -> Fields | None:
    """They go to `extra`. A mistake in them stops the crawl, since it says nothing of the page."""
    if not extractor.extra_fields:
        return None
    try:
        found = extractor(page)
        own = {name: found.pop(name, None) for name in extractor.extra_fields}
        if undeclared := found.keys() - set(extractor.row_fields):
            raise ValueError(f"it did not declare {undeclared.pop()}")
    except (FaultError, MemoryError):
        raise
    except Exception as error:
        name = extractor.function.__name__
        raise UserError(f"The extractor {name} failed on {page.url}: {error!r}") from None
    return {**found, "extra": {**(page.fields.get("extra") or {}), **own}}
