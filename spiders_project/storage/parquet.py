"""Writes Parquet in row groups, with a schema that follows from the columns alone."""
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import IO, Any, Iterator, Sequence, get_args, get_origin, get_type_hints, is_typeddict

from ..errors import optional_library
from ..items import Text, Time
from .columns import AddLine, Column, as_text, without_none
from .files import replacing

_BATCH_BYTES = 256 * 1024  # Python's values take ten times the room of Arrow's
_ROW_GROUP_BYTES = 16 * 1024**2
_YEARS = range(1678, 2262)  # pandas refuses a whole file for one time outside these


def load_pyarrow() -> Any:
    optional_library("pyarrow.parquet", "parquet", "Parquet")
    return optional_library("pyarrow", "parquet", "Parquet")


class ParquetWriter:
    """The file need not be seekable, and is left open."""

    def __init__(self, file: IO[bytes], columns: Sequence[Column]) -> None:
        self._arrow = arrow = load_pyarrow()
        self._columns = columns
        self._schema = arrow.schema([(each.name, self._type_of(each.type)) for each in columns])
        self._writer = arrow.parquet.ParquetWriter(arrow.PythonFile(file, "w"), self._schema)
        self._lines: list[Sequence[Any]] = []
        self._batch_length = 1
        self._batches: list[Any] = []
        self._held_bytes = 0

    def add(self, line: Sequence[Any]) -> None:
        self._lines.append(line)
        if len(self._lines) >= self._batch_length:
            self._make_batch()
            if self._held_bytes >= _ROW_GROUP_BYTES:
                self._write_group()

    def close(self) -> None:
        if self._lines:
            self._make_batch()
        if self._batches:
            self._write_group()
        self._writer.close()

    def _make_batch(self) -> None:
        arrays = list(map(self._array_of, zip(*self._lines), self._columns, self._schema.types))
        batch = self._arrow.RecordBatch.from_arrays(arrays, schema=self._schema)
        size = batch.get_total_buffer_size()
        self._batches.append(batch)
        self._held_bytes += size
        fitting = _BATCH_BYTES * len(self._lines) // size
        self._batch_length = max(1, min(fitting, 2 * len(self._lines)))
        self._lines = []

    def _write_group(self) -> None:
        self._writer.write_table(self._arrow.Table.from_batches(self._batches))
        self._batches, self._held_bytes = [], 0

    def _array_of(self, values: Sequence[Any], column: Column, arrow_type: Any) -> Any:
        # Arrow would cut 1.5 to a whole number and spell out a text as a list, without a word.
        classes = {type(None), _class_of(column.type)}
        if column.type != Time and classes.issuperset(map(type, values)):
            with suppress(self._arrow.ArrowException, OverflowError, UnicodeError):
                return self._arrow.array(values, arrow_type, from_pandas=False)
        fitted = [_fitted(value, column.type) for value in values]
        return self._arrow.array(fitted, arrow_type, from_pandas=False)

    def _type_of(self, hint: Any) -> Any:
        arrow = self._arrow
        if is_typeddict(hint):
            return arrow.struct([(name, self._type_of(part)) for name, part in _parts_of(hint)])
        if get_origin(hint) is list:
            return arrow.list_(self._type_of(get_args(hint)[0]))
        if hint == dict[str, Text]:
            return arrow.map_(arrow.string(), arrow.string())
        plain: dict[Any, Any] = {int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
        # What has no fixed shape is kept as JSON text.
        return {**plain, Time: arrow.timestamp("ms", "UTC")}.get(hint, arrow.string())


@contextmanager
def new_parquet(path: Path, columns: Sequence[Column]) -> Iterator[AddLine]:
    with replacing(path) as draft, draft.open("wb") as file:
        with closing(ParquetWriter(file, columns)) as writer:
            yield writer.add


def _parts_of(hint: Any) -> list[tuple[str, Any]]:
    parts = get_type_hints(hint, include_extras=True)
    return [(name, without_none(part)) for name, part in parts.items()]


def _class_of(hint: Any) -> Any:
    return str if hint == Text else list if get_origin(hint) is list else hint


def _fitted(value: Any, hint: Any) -> Any:
    """The value as its column holds it. None for one that has no such form."""
    if value is None:
        return None
    if hint == Time:
        return _time_of(value)
    if get_origin(hint) is list:
        entries = value if isinstance(value, list | tuple) else [value]
        return [_fitted(entry, get_args(hint)[0]) for entry in entries]
    if is_typeddict(hint):
        return {name: _fitted(value.get(name), part) for name, part in _parts_of(hint)}
    if hint == dict[str, Text]:
        return [(name, _fitted(text, Text)) for name, text in value.items()]
    if hint in (int, float, bool):
        is_number = isinstance(value, int | float) and abs(value) < 2**63
        return hint(value) if is_number and (hint is float or hint(value) == value) else None
    return as_text(value).encode(errors="replace")


def _time_of(text: Any) -> datetime | None:
    with suppress(ValueError):
        time = datetime.fromisoformat(str(text).removesuffix("Z"))
        if time.year in _YEARS:
            return time if time.tzinfo else time.replace(tzinfo=timezone.utc)
    return None
