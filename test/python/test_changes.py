"""Random changes to a table of several blocks, beside DuckDB."""

import random
import time

import duckdb
import pytest

import plait

ROWS = 140_000
TOTALS = """SELECT count(*), count(n), count(s), sum(k), min(n), max(n), min(s), max(s),
    sum(k * coalesce(n, 3)), sum(k * length(s)),
    count(*) FILTER (WHERE s = 'v1') FROM t"""


def random_change(rng):
    key = rng.choice([0, 65_535, 65_536, ROWS - 1, rng.randrange(ROWS)])
    where = rng.choice(
        [
            f"k = {key}",
            f"k BETWEEN {key} AND {key + rng.choice([5, 70_000])}",
            f"k % {rng.randrange(2, 9)} = 1 AND s = 'v1'",
            f"k IN (SELECT k + 1 FROM t WHERE n = {rng.randrange(9)})",
        ]
    )
    number = rng.choice(["NULL", "5", "-3000000000", "k", "n + 1", "-7000000000"])
    text = rng.choice(["NULL", "''", "'v1'", "'a longer string, ' || k", "s || 'x'"])
    shift = rng.choice([1, ROWS])
    return rng.choice(
        [
            f"UPDATE t SET n = {number} WHERE {where}",
            f"UPDATE t SET s = {text}, n = {number} WHERE {where}",
            f"DELETE FROM t WHERE {where}",
            f"INSERT INTO t VALUES ({key}, 1, 'new')",
            f"INSERT INTO t SELECT k + {shift}, n, s FROM t WHERE {where}",
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_changes_agree_with_duckdb(seed):
    rng = random.Random(seed)
    ours, theirs = plait.connect(threads=2), duckdb.connect()
    statements = [
        "CREATE TABLE t (k BIGINT UNIQUE, n BIGINT CHECK (n > -5000000000), s TEXT)",
        "INSERT INTO t SELECT i, nullif(i % 9, 0), 'v' || i % 3 "
        f"FROM range({ROWS}) r(i)",
        *(random_change(rng) for _ in range(40)),
    ]
    for statement in statements:
        try:
            theirs.execute(statement)
        except duckdb.ConstraintException:
            with pytest.raises(plait.Error, match="violates"):
                ours.sql(statement)
        else:
            ours.sql(statement)
        assert ours.sql(TOTALS).fetchall() == theirs.sql(TOTALS).fetchall(), statement


def test_a_stream_does_not_see_later_changes():
    con = plait.connect(threads=1)
    con.sql("CREATE TABLE t AS SELECT i FROM range(500000) r(i)")
    reader = con.stream("FROM t")
    con.sql("UPDATE t SET i = 0; DELETE FROM t WHERE i = 0; DROP TABLE t")
    assert reader.read_all()[0].to_pylist() == list(range(500_000))


def test_single_rows_go_in_without_compiling_or_slowing():
    con = plait.connect(threads=1)
    con.sql("CREATE TABLE t (k TEXT PRIMARY KEY, n INT NOT NULL DEFAULT 1)")

    def insert(prefix):
        start = time.process_time()
        for i in range(1000):
            result = con.sql("INSERT INTO t (k) VALUES ($1)", [f"{prefix}{i}"])
        assert result.timings.compiling == 0
        return time.process_time() - start

    early = insert("a")
    con.sql("INSERT INTO t (k) SELECT 'b' || i FROM range(500000) r(i)")
    insert("c")
    assert insert("d") < 5 * early
