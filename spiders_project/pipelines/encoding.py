"""Brings every text field to one form, whatever encoding its page had."""
from typing import Any

from scrapy import Spider

from ..items import Row
from ..page.normal_form import normalise_fields


class EncodingPipeline:
    def process_item(self, item: Any, spider: Spider) -> Any:
        if isinstance(item, Row):
            normalise_fields(vars(item))  # a parser has done this to the fields that it packed
        return item
