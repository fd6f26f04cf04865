"""A copy of the user's table, with the results beside each row."""
from typing import Iterable

from ..arguments import Arguments
from ..errors import UserError
from ..items import Row


def write_annotated(arguments: Arguments, rows: Iterable[Row]) -> None:
    raise UserError("The argument annotate is not available yet.")
