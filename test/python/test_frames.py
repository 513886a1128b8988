"""Data frames as tables."""

import gc
import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import plait

DATA = {"k": [1, 2, 3], "s": ["a", None, "longer than twelve bytes"]}
ROWS = list(zip(*DATA.values(), strict=True))
module_level = pa.table(DATA)


class Custom:
    def __init__(self, data):
        self.table = pa.table(data)

    def __arrow_c_stream__(self, requested_schema=None):
        return self.table.__arrow_c_stream__()


def reader(data):
    return pa.table(data).to_reader(max_chunksize=2)


KINDS = [
    pd.DataFrame,
    pl.DataFrame,
    pl.LazyFrame,
    pa.table,
    pa.record_batch,
    reader,
    Custom,
]


@pytest.mark.parametrize("kind", KINDS)
def test_a_registered_frame_serves_many_queries(con, kind):
    con.register("t", kind(DATA))
    gc.collect()
    assert con.sql("SELECT * FROM t").fetchall() == ROWS
    assert con.sql("SELECT count(*) FROM t a JOIN t b ON a.k = b.k").fetchone() == (3,)


@pytest.mark.parametrize("kind", KINDS)
def test_a_variable_serves_many_queries(kind):
    frame = kind(DATA)  # noqa: F841
    assert plait.sql("SELECT * FROM frame").fetchall() == ROWS
    assert plait.sql("SELECT count(*) FROM frame a, FRAME b").fetchone() == (9,)


def test_variables_are_looked_up_anew_and_locals_come_first():
    def count(module_level):
        return plait.sql("SELECT count(*) FROM module_level").fetchone()

    assert plait.sql("SELECT count(*) FROM module_level").fetchone() == (3,)
    assert count(pa.table({"x": [1]})) == (1,)
    assert count(pa.table({"x": [1, 2]})) == (2,)
    with pytest.raises(plait.Error, match="module_level"):
        count("not a frame")


def test_only_the_default_connection_sees_variables(con):
    with pytest.raises(plait.Error, match="module_level"):
        con.sql("SELECT * FROM module_level")


def test_registering_again_replaces(con):
    con.register("t", pa.table({"x": [1]}))
    assert con.sql("SELECT * FROM t").fetchall() == [(1,)]
    con.register("t", pa.table({"y": ["z"]}))
    assert con.sql("SELECT * FROM t").fetchall() == [("z",)]


def test_results_and_streams_are_tables_too(con):
    con.register("a", con.sql("SELECT 1 AS x"))
    con.register("b", con.stream("SELECT x + 1 AS x FROM a"))
    assert con.sql("SELECT * FROM b").fetchall() == [(2,)]
    first = plait.sql("SELECT 1 AS x")  # noqa: F841
    assert plait.sql("SELECT x + 2 FROM first").fetchall() == [(3,)]


@pytest.mark.parametrize(
    "column",
    [
        np.array([1.0, math.nan]),
        np.array([1.0, math.nan], np.float32),
        np.array([1.0, math.nan], object),
        pd.arrays.FloatingArray(np.array([1.0, math.nan]), np.zeros(2, bool)),
        pd.arrays.ArrowExtensionArray(pa.array([1.0, math.nan])),
    ],
    ids=lambda column: str(column.dtype),
)
def test_nan_in_pandas_is_null(con, column):
    con.register("t", pd.DataFrame({"x": column}))
    assert con.sql("SELECT x FROM t").fetchall() == [(1.0,), (None,)]


@pytest.mark.parametrize("kind", [pl.DataFrame, pa.table])
def test_nan_elsewhere_is_a_value(con, kind):
    con.register("t", kind({"x": [1.0, math.nan]}))
    assert con.sql("SELECT count(x) FROM t").fetchone() == (2,)


def test_pandas_kinds_of_column(con):
    frame = pd.DataFrame(
        {
            "category": pd.Categorical(["b", None]),
            "nullable": pd.array([None, 5], "Int64"),
            "nanos": pd.to_datetime([1, None]),
            "zoned": pd.to_datetime(["2024-01-01 09:00", None]).tz_localize(
                "Asia/Tokyo"
            ),
            7: [True, False],
        },
        index=[10, 20],
    )
    con.register("t", frame)
    result = con.sql("SELECT * FROM t")
    assert result.columns == ["category", "nullable", "nanos", "zoned", "7"]
    assert result.fetchall(text=True) == [
        ("b", None, "1970-01-01 00:00:00.000000001", "2024-01-01 00:00:00+00", "true"),
        (None, "5", None, None, "false"),
    ]


def test_what_is_no_table_is_refused(con):
    mixed = pd.DataFrame({"x": [1, "a"]})
    with pytest.raises(plait.Error, match="found list"):
        con.register("t", [1])
    with pytest.raises(plait.Error, match='column "x"'):
        con.register("t", mixed)
    with pytest.raises(plait.Error, match='"mixed" a table: column "x"'):
        plait.sql("SELECT * FROM mixed")
    with pytest.raises(plait.Error):
        con.register("t", pa.chunked_array([[1]]))
    assert plait.sql("SELECT 1").fetchone() == (1,)


def test_a_reader_that_failed_does_not_pass_for_empty(con):
    def batches():
        yield pa.record_batch(DATA)
        raise OSError("the source broke")

    broken = pa.RecordBatchReader.from_batches(module_level.schema, batches())
    for _ in range(2):
        with pytest.raises(plait.Error, match="the source broke"):
            con.register("t", broken)
