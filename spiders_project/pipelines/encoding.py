"""Brings every text field to one form, whatever encoding its page had."""
from operator import itemgetter
from typing import Any

from scrapy import Spider

from ..items import Row
from ..web.text import has_normal_characters, normalise

_TEXT_FIELDS = ("title", "description", "h1", "lang", "robots", "server", "detail")
_TEXT, _TITLE, _ALT = itemgetter("text"), itemgetter("title"), itemgetter("alt")


class EncodingPipeline:
    def process_item(self, row: Row, spider: Spider) -> Row:
        fields = vars(row)
        for name in _TEXT_FIELDS:
            if fields[name]:
                fields[name] = normalise(fields[name])
        if row.extra:
            row.extra = {name: value and normalise(value) for name, value in row.extra.items()}
        # Extraction has dealt with white space, so one look at all the text is usually enough.
        if row.links and not _is_normal(*map(_TEXT, row.links), *map(_TITLE, row.links)):
            row.links = _normalised(row.links, ("text", "title"))
        if row.images and not _is_normal(*map(_ALT, row.images)):
            row.images = _normalised(row.images, ("alt",))
        return row


def _is_normal(*texts: str | None) -> bool:
    return has_normal_characters(" ".join(filter(None, texts)))


def _normalised(entries: list[Any], names: tuple[str, ...]) -> list[Any]:
    """Entries that only now prove identical are kept once."""
    for entry in entries:
        entry.update({name: normalise(entry[name]) for name in names if entry[name]})
    return list({tuple(entry.values()): entry for entry in entries}.values())
