"""Fills rows from the bodies of their exchanges, in the pool's processes."""
from ..items import Exchange, FaultError, Rendering, Row
from ..page.extraction import Document, Options
from ..page.pool.parent import Pool
from ..page.reading import has_title_and_description, read_anchors, read_packed, references_in_json
from ..page.rendered import account_of, needs_scripts, served_fields
from ..page.shell import may_be_script_shell
from ..page.stylesheets import read_stylesheet
from ..storage.rows import row_from_json, split_row
from ..web.http.media import is_stylesheet
from ..web.http.verdict import set_fault


class Reader:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.pool = Pool()

    async def fill(self, row: Row, exchange: Exchange, only_anchors: bool = False) -> None:
        if exchange.body is None or row.reason:
            return
        document, run = Document.of(exchange), self.pool.run
        try:
            if is_stylesheet(exchange):
                row.links = await run(read_stylesheet, document)
            elif only_anchors:
                row.anchors = await run(read_anchors, document, options=self.options)
            else:
                fields, bulk, references = await run(read_packed, document, options=self.options)
                vars(row).update(fields)
                row.pack(bulk, references)
                if exchange.rendering:
                    await self._add_rendering(row, document, exchange.rendering)
        except FaultError as error:
            if not only_anchors:  # its status still stands, and its anchors are unknown
                set_fault(row, error.fault)

    async def unpack(self, line: bytes) -> Row:
        """A stored row, with its bulky fields left packed."""
        small, bulk = split_row(line)
        row = row_from_json(small)
        if bulk:
            row.pack(bulk, await self.pool.run(references_in_json, bulk))
        return row

    async def needs_scripts(self, exchange: Exchange) -> bool:
        if not may_be_script_shell(exchange.body or b""):
            return False
        try:
            return await self.pool.run(needs_scripts, Document.of(exchange), options=self.options)
        except FaultError:
            return False  # its row will say why

    async def _add_rendering(self, row: Row, document: Document, rendering: Rendering) -> None:
        row.rendered = rendering.html is not None
        served = (
            await self.pool.run(served_fields, document, options=self.options)
            if row.rendered
            else {}
        )
        row.scripts = account_of(rendering, served, vars(row))
        links = row.links or []
        if (url := rendering.went_to) and not any(link["url"] == url for link in links):
            row.links = [
                {"url": url, "kind": "refresh", "text": "", "title": None, "nofollow": False},
                *links,
            ]

    async def has_title(self, start: Exchange) -> bool:
        return await self.pool.run(
            has_title_and_description, Document.of(start), options=self.options
        )
