"""DuckDB 2.0, through its C API. Its library comes in an npm package."""

import ctypes
import os
import subprocess
import time
from ctypes import byref, c_char_p, c_void_p
from functools import cache
from pathlib import Path
from typing import Self

import pyarrow as pa

from bench import workspace

VERSION = "2.0.0-r.1"
# Room for an ArrowSchema or an ArrowArray, of nine and ten words.
ArrowStruct = c_void_p * 10
ARRAY_RELEASE = 8


@cache
def _library() -> ctypes.CDLL:
    def install(folder: Path) -> None:
        path = f"{workspace.tools()}{os.pathsep}{os.environ['PATH']}"
        options = ["--no-save", "--no-package-lock", "--ignore-scripts", "--no-audit"]
        subprocess.run(
            ["npm", "install", "--prefix=.", *options, f"@duckdb/node-api@{VERSION}"],
            cwd=folder,
            env={**os.environ, "PATH": path},
            check=True,
        )

    folder = workspace.cached(workspace.BUILD / f"duckdb-{VERSION}", install)
    library = ctypes.CDLL(min(folder.glob("node_modules/@duckdb/*/libduckdb.*")))
    library.duckdb_query_arrow_error.restype = c_char_p
    return library


class DuckDB:
    """A connection to a database of its own, in memory unless given a file."""

    def __init__(self, threads: int, file: Path | None = None) -> None:
        self._api = _library()
        self._database, self._connection = c_void_p(), c_void_p()
        if self._api.duckdb_open(file and bytes(file), byref(self._database)):
            raise RuntimeError(f"DuckDB cannot open {file}; is it in use?")
        self._api.duckdb_connect(self._database, byref(self._connection))
        self.sql(f"SET threads = {threads}")
        spill = workspace.BUILD / "duckdb-spill"
        self.sql(f"SET temp_directory = {workspace.quoted(spill)}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._api.duckdb_disconnect(byref(self._connection))
        self._api.duckdb_close(byref(self._database))

    def sql(self, query: str) -> tuple[pa.Table, float]:
        """The rows, and the seconds from the text to Arrow arrays."""
        api, result = self._api, c_void_p()
        start = time.perf_counter()
        try:
            if api.duckdb_query_arrow(self._connection, query.encode(), byref(result)):
                raise RuntimeError(api.duckdb_query_arrow_error(result).decode())
            raw_schema = ArrowStruct()
            api.duckdb_query_arrow_schema(result, byref(ctypes.pointer(raw_schema)))
            arrays = []
            while True:
                array = ArrowStruct()
                api.duckdb_query_arrow_array(result, byref(ctypes.pointer(array)))
                if not array[ARRAY_RELEASE]:
                    break
                arrays.append(array)
            seconds = time.perf_counter() - start
        finally:
            api.duckdb_destroy_arrow(byref(result))
        schema = pa.Schema._import_from_c(ctypes.addressof(raw_schema))
        batches = [
            pa.RecordBatch._import_from_c(ctypes.addressof(array), schema)
            for array in arrays
        ]
        return pa.Table.from_batches(batches, schema), seconds
