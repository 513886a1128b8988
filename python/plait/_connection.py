"""Connections, the default one included."""

import os
import threading
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Self

from plait import _core, _frames
from plait._core import Error
from plait._parameters import to_values
from plait._result import Result

if TYPE_CHECKING:
    import pyarrow

Parameters = Iterable[object] | None


class Connection:
    """A set of tables, views and settings, made by `connect`.

    Threads may share one. Its statements run without the GIL.
    """

    def __init__(self, core: _core.Connection) -> None:
        self._core: _core.Connection | None = core

    def sql(self, query: str, parameters: Parameters = None) -> Result:
        """Runs the statements of `query` now, and returns the last one's rows.

        `parameters` are the values of `$1`, `$2` and so on.
        """
        return Result(self._open().sql(query, to_values(parameters)))

    def stream(
        self, query: str, parameters: Parameters = None
    ) -> "pyarrow.RecordBatchReader":
        """As `sql`, but the rows are computed as they are read, in bounded memory."""
        import pyarrow

        stream = self._open().stream(query, to_values(parameters))

        # Going through Python keeps errors and Ctrl-C what they are elsewhere.
        def batches() -> Iterator[pyarrow.RecordBatch]:
            while (piece := stream.next()) is not None:
                yield from Result(piece).arrow().to_batches()

        schema = pyarrow.RecordBatchReader.from_stream(_Exported(stream)).schema
        return pyarrow.RecordBatchReader.from_batches(schema, batches())

    def register(self, name: str, data: object) -> None:
        """Makes `data` the table `name`, replacing one registered before.

        It may come from pandas, Polars or pyarrow, or be anything else with
        `__arrow_c_stream__`. Do not change it in place while it is registered.
        """
        self._open().register(name, _frames.export(name, data))

    def cancel(self) -> None:
        """Makes the statements and streams that have started raise `Error`."""
        self._open().cancel()

    def close(self) -> None:
        """Frees the tables. Results and streams stay valid."""
        self._core = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<plait.Connection, {'open' if self._core else 'closed'}>"

    def _open(self) -> _core.Connection:
        if self._core is None:
            raise Error("the connection is closed")
        return self._core


class _Exported:
    def __init__(self, stream: _core.Stream) -> None:
        self._stream = stream

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._stream.export()


def connect(
    *,
    threads: int | None = None,
    memory_limit: str | None = None,
    cluster: object = None,
) -> Connection:
    """Opens an empty database in memory.

    `threads` defaults to every core, and `memory_limit`, such as "4GB", to 80% of
    the memory of the machine.
    `cluster` is not implemented.
    """
    if cluster is not None:
        raise Error("running on a cluster is not implemented")
    if threads is not None and not 1 <= threads <= 1024:
        raise Error(f"threads must be from 1 to 1024, not {threads}")
    limit = "" if memory_limit is None else str(memory_limit)
    return Connection(_core.Connection(threads or 0, limit))


_default: Connection | None = None
_default_lock = threading.Lock()


def _forget_default() -> None:
    """A forked child has none of its parent's threads, so it starts afresh."""
    global _default, _default_lock
    _inherited.append(_default)
    _default, _default_lock = None, threading.Lock()


# Never freed, since that could wait for those threads.
_inherited: list[Connection | None] = []
os.register_at_fork(after_in_child=_forget_default)


def sql(query: str, parameters: Parameters = None) -> Result:
    """As `Connection.sql`, on a connection that the whole process shares.

    A table that it does not know is looked for among the caller's variables.
    """
    global _default
    with _default_lock:
        if _default is None:
            _default = connect()
            _default._open().find_tables_with(_frames.find_variable)
    return _default.sql(query, parameters)
