"""Compares random window functions with DuckDB's."""

import random

import duckdb
import pytest

import plait

AGGREGATES = [
    *(f"{name}(x)" for name in ("count", "sum", "min", "max", "avg", "median")),
    *("count(*)", "max(s)", "var_pop(x)", "covar_pop(x, id)", "bit_xor(x)"),
    *("quantile_disc(x, 0.5)", "arg_max(x, id)", "sum(x) FILTER (WHERE id % 2 = 0)"),
]
RANKS = ["rank()", "dense_rank()", "percent_rank()", "cume_dist()"]
# These have one answer only where the order has no ties.
BY_POSITION = [
    *("row_number()", "ntile(3)", "lag(s)", "lead(x, 2, -1)", "first_value(x)"),
    *("last_value(s)", "nth_value(x, 2)", "last_value(x IGNORE NULLS)"),
    *("nth_value(x, 2 IGNORE NULLS)", "lag(x, 2 IGNORE NULLS)", "string_agg(s, '')"),
]
BOUNDS = [
    *("UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING", "CURRENT ROW"),
    *("1 FOLLOWING", "4 FOLLOWING", "UNBOUNDED FOLLOWING"),
]


def random_call(rng):
    unit = rng.choice(["ROWS", "RANGE", "GROUPS"])
    start = rng.randrange(len(BOUNDS) - 1)
    end = rng.randrange(max(start, 1), len(BOUNDS))
    order = f"k {rng.choice(['ASC', 'DESC'])} NULLS {rng.choice(['FIRST', 'LAST'])}"
    functions = AGGREGATES + RANKS
    if unit == "ROWS":
        order += ", id"
        functions += BY_POSITION * 2
    partition = rng.choice(["", "PARTITION BY g", "PARTITION BY g, id % 2"])
    frame = f"{unit} BETWEEN {BOUNDS[start]} AND {BOUNDS[end]}"
    return f"{rng.choice(functions)} OVER ({partition} ORDER BY {order} {frame})"


@pytest.fixture(scope="module")
def engines():
    rng = random.Random(0)
    columns = [
        ["NULL", 1, 2],
        ["NULL", *range(0, 12, 2), 5],
        ["NULL", "NULL", *range(-3, 4)],
        ["NULL", "'a'", "'b'", "'more than twelve bytes'"],
    ]
    rows = [[n, *map(rng.choice, columns)] for n in range(50)]
    values = ", ".join(f"({', '.join(map(str, row))})" for row in rows)
    both = plait.connect(), duckdb.connect(config={"threads": 1})
    for engine in both:
        engine.sql(f"CREATE TABLE t AS FROM (VALUES {values}) v(id, g, k, x, s)")
    return both


@pytest.mark.parametrize("seed", range(60))
def test_answer_matches_duckdb(engines, seed):
    rng = random.Random(seed)
    calls = ", ".join(random_call(rng) for _ in range(4))
    query = f"SELECT {calls} FROM t ORDER BY id"
    ours, theirs = (engine.sql(query).fetchall() for engine in engines)
    assert ours == [pytest.approx(row) for row in theirs], query
