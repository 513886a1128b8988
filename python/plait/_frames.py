"""Hands data frames to the engine, as Arrow streams."""

import inspect
import sys
import weakref
from collections.abc import Iterator
from typing import Any

from plait._core import Error

# What each one-shot reader held, or why it failed, for as long as it lives.
_read_already: weakref.WeakKeyDictionary[object, object] = weakref.WeakKeyDictionary()


def export(name: str, data: Any) -> object:
    """The capsule of an Arrow stream of `data`'s rows."""
    if not _is_frame(data):
        raise Error(
            f'cannot make "{name}" a table: expected a data frame or an object with '
            f"__arrow_c_stream__, but found {type(data).__name__}"
        )
    try:
        if _is_a(data, "pandas", "DataFrame"):
            data = _from_pandas(data)
        elif _is_a(data, "polars", "LazyFrame"):
            data = data.collect()
        elif isinstance(data, Iterator):
            data = _buffered(data)
        return data.__arrow_c_stream__()
    except Exception as error:
        raise Error(f'cannot make "{name}" a table: {error}') from error


def find_variable(name: str) -> object:
    """Exports the frame that Plait's caller knows as `name`, if there is one."""
    caller = inspect.currentframe()
    while caller and caller.f_globals.get("__package__") == __package__:
        caller = caller.f_back
    if caller is None:
        return None
    visible = {**caller.f_globals, **caller.f_locals}
    if _is_frame(visible.get(name)):
        return export(name, visible[name])
    # Names match without regard to case, where that leaves no doubt.
    alike = [k for k in visible if k.lower() == name.lower() and _is_frame(visible[k])]
    if len(alike) > 1:
        raise Error(f'the table "{name}" could be the variable {" or ".join(alike)}')
    return export(name, visible[alike[0]]) if alike else None


def _is_a(data: object, module: str, class_name: str) -> bool:
    """`isinstance`, without importing a library that the user has not."""
    return isinstance(data, getattr(sys.modules.get(module), class_name, ()))


def _is_frame(data: object) -> bool:
    return (
        hasattr(type(data), "__arrow_c_stream__")
        or _is_a(data, "pandas", "DataFrame")
        or _is_a(data, "polars", "LazyFrame")
    )


def _buffered(reader: object) -> object:
    import pyarrow

    if reader not in _read_already:
        try:
            _read_already[reader] = pyarrow.table(reader)
        except BaseException as error:
            # What is left in the reader must not pass for all of it.
            _read_already[reader] = f"reading it failed earlier: {error!r}"
            raise
    if isinstance(rows := _read_already[reader], str):
        raise Error(rows)
    return rows


def _from_pandas(frame: Any) -> object:
    """The frame's columns without its index, and with NULL for each NaN."""
    import numpy
    import pyarrow

    columns = []
    for name, series in frame.items():
        try:
            column = pyarrow.array(series, from_pandas=True)
        except (pyarrow.ArrowException, OverflowError) as error:
            raise Error(f'column "{name}": {error}') from error
        # pyarrow has seen to NumPy's floats, but not to pandas' other kinds.
        if series.dtype.kind == "f" and not isinstance(series.dtype, numpy.dtype):
            import pyarrow.compute

            column = pyarrow.compute.if_else(column.is_nan(), None, column)
        columns.append(column)
    return pyarrow.table(columns, names=[str(name) for name in frame.columns])
