"""The rows of a statement, in each form that users ask for."""

import html
import shutil
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from plait import _core

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_ROWS_SHOWN = 20


class Timings(NamedTuple):
    """Where a statement's time went, in seconds."""

    planning: float
    compiling: float
    running: float


class Result:
    """The rows of a statement, all in memory. They can be read many times."""

    def __init__(self, core: _core.Result) -> None:
        self._core = core

    @property
    def columns(self) -> list[str]:
        """The columns' names; none for a statement that returns no rows."""
        return [name for name, _, _ in self._core.columns()]

    @property
    def types(self) -> list[str]:
        """The columns' SQL types, such as "DECIMAL(15,2)"."""
        return [type_name for _, type_name, _ in self._core.columns()]

    @property
    def oids(self) -> list[int]:
        """PostgreSQL's identifiers of those types, such as 1700 for NUMERIC."""
        return [oid for _, _, oid in self._core.columns()]

    @property
    def timings(self) -> Timings:
        """Where the statement's time went."""
        return Timings(*self._core.timings())

    def fetchall(self, *, text: bool = False) -> list[tuple[Any, ...]]:
        """A tuple per row, with None for NULL.

        With `text`, each value is the string that a cast to TEXT gives.
        """
        return self._core.rows(sys.maxsize, text)

    def fetchone(self) -> tuple[Any, ...] | None:
        """The first row, if there is one."""
        return next(iter(self._core.rows(1, False)), None)

    def arrow(self) -> "pyarrow.Table":
        """The rows as a pyarrow table."""
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    def df(self) -> "pandas.DataFrame":
        """The rows as a pandas frame.

        Integer and boolean columns that hold NULL get pandas' nullable types.
        """
        import pandas
        import pyarrow

        nullable = {
            pyarrow.bool_(): pandas.BooleanDtype(),
            pyarrow.int8(): pandas.Int8Dtype(),
            pyarrow.int16(): pandas.Int16Dtype(),
            pyarrow.int32(): pandas.Int32Dtype(),
            pyarrow.int64(): pandas.Int64Dtype(),
            pyarrow.uint8(): pandas.UInt8Dtype(),
            pyarrow.uint16(): pandas.UInt16Dtype(),
            pyarrow.uint32(): pandas.UInt32Dtype(),
            pyarrow.uint64(): pandas.UInt64Dtype(),
        }
        table = self._table_for_frames()
        series = {
            name: column.to_pandas(
                date_as_object=False,
                types_mapper=nullable.get if column.null_count else None,
            )
            for name, column in zip(table.column_names, table.columns, strict=True)
        }
        # Arrow's buffers are read-only, and users expect to change a frame.
        return pandas.DataFrame(series, copy=True)

    def pl(self) -> "polars.DataFrame":
        """The rows as a Polars frame."""
        import polars

        return polars.DataFrame(self._table_for_frames())

    def _table_for_frames(self) -> "pyarrow.Table":
        """Frames want distinct names, and durations in place of intervals."""
        import pyarrow

        table = self.arrow().rename_columns(self._core.distinct_names())
        for index, field in enumerate(table.schema):
            if field.type == pyarrow.month_day_nano_interval():
                micros = [
                    span and _microseconds(*span) for span in table[index].to_pylist()
                ]
                durations = pyarrow.array(micros, pyarrow.duration("us"))
                table = table.set_column(index, field.name, durations)
        return table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's PyCapsule interface: other libraries take a result directly."""
        return self._core.export()

    def __len__(self) -> int:
        return self._core.row_count()

    def __repr__(self) -> str:
        if not self.columns:
            return "<plait.Result of a statement that returns no rows>"
        return self._core.box(shutil.get_terminal_size().columns, _ROWS_SHOWN).rstrip()

    def _repr_html_(self) -> str | None:
        """What a notebook shows."""
        if not self.columns:
            return None

        def line(tag: str, cells: Any) -> str:
            texts = [html.escape("NULL" if cell is None else cell) for cell in cells]
            return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"

        rows = self._core.rows(_ROWS_SHOWN, True)
        head = line("th", self.columns) + line("td", map(str.lower, self.types))
        body = "".join(line("td", row) for row in rows)
        return (
            f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
            f"<p>{len(rows)} of {len(self)} rows</p>"
        )


def _microseconds(months: int, days: int, nanoseconds: int) -> int:
    """An interval's length, with months of 30 days as in comparisons."""
    return (months * 30 + days) * 86_400_000_000 + nanoseconds // 1000
