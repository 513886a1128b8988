"""Runs each operator on enough rows to partition, grow and use every thread."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import plait

ROWS = 600_000


def make_table(rows, seed):
    rng = np.random.default_rng(seed)

    def nullable(values):
        return pa.array(values, mask=rng.random(rows) < 0.03)

    wide = rng.integers(0, ROWS // 3, rows)
    return pa.table(
        {
            "id": np.arange(rows),
            "dense": nullable(wide),
            "sparse": nullable(wide * 0x2545F4914F6CDD1D),
            "skewed": nullable(rng.zipf(1.3, rows) % 100_000),
            "few": nullable(rng.integers(-3, 4, rows)),
            "real": nullable((wide - 1000) / 8),
            "word": nullable(np.array(["", "b", "ab", "c" * 20])[wide % 4]),
            "text": nullable([f"{'prefix ' * (n % 4)}{n}" for n in wide]),
        }
    )


@pytest.fixture(scope="module")
def engines():
    ours, peer = plait.connect(threads=2), duckdb.connect()
    peer.sql("SET default_null_order = 'nulls_last_on_asc_first_on_desc'")
    for name, table in {"a": make_table(ROWS, 1), "b": make_table(90_000, 2)}.items():
        for engine in (ours, peer):
            engine.register("source", table)
            engine.sql(f"CREATE TABLE {name} AS FROM source")
    return ours, peer


KEYS = ["dense", "sparse", "real", "text"]
TOTALS = "count(*), sum(a.id), sum(b.id), count(b.text), max(b.text)"
QUERIES = [
    *(
        f"SELECT {TOTALS} FROM a {kind} JOIN b ON a.{key} = b.{key}"
        for key in KEYS
        for kind in ("INNER", "LEFT", "RIGHT", "FULL")
    ),
    f"SELECT {TOTALS} FROM a JOIN b ON a.dense = b.dense AND a.few = b.few",
    f"SELECT {TOTALS} FROM a JOIN b"
    " ON a.dense = b.dense AND a.few IS NOT DISTINCT FROM b.few",
    f"SELECT {TOTALS} FROM a JOIN b ON b.dense BETWEEN a.dense - 2 AND a.dense + 1",
    f"SELECT {TOTALS} FROM a JOIN b ON a.real > b.real AND a.real < b.real + 0.5",
    f"SELECT {TOTALS} FROM a LEFT JOIN b"
    " ON a.dense < b.dense + 3 AND b.dense < a.dense + 2",
    *(
        f"SELECT count(*), sum(id) FROM {x} WHERE {test}"
        for x, y in ("ab", "ba")
        for test in (
            f"skewed IN (SELECT skewed FROM {y})",
            f"text NOT IN (SELECT text FROM {y} WHERE text IS NOT NULL)",
            f"NOT EXISTS (FROM {y} WHERE {y}.sparse = {x}.sparse AND {y}.id <> {x}.id)",
            f"few = 0 OR EXISTS (FROM {y} WHERE {y}.dense = {x}.dense)",
        )
    ),
    *(
        "SELECT count(*), sum(n * n), sum(n * total), max(least), count(r) FROM (SELECT"
        " count(*) n, sum(id) total, min(text) least, max(real) r"
        f" FROM a GROUP BY {key})"
        for key in (
            *KEYS,
            "id",
            "skewed",
            "few, word",
            "skewed, word",
            "id % 70000 * 99991",
        )
    ),
    "SELECT count(DISTINCT text), count(DISTINCT sparse), sum(DISTINCT few) FROM a",
    *(
        f"SELECT id FROM a ORDER BY {keys}, id {rest}"
        for keys in ("sparse", "text DESC", "word, real DESC", "few NULLS FIRST, text")
        for rest in ("", "LIMIT 3000 OFFSET 10")
    ),
    "SELECT DISTINCT ON (skewed) id FROM a ORDER BY skewed, text DESC, id",
    "SELECT sum(id * r), sum(s), max(t) FROM (SELECT id, rank() OVER w AS r,"
    " sum(few) OVER w AS s, max(text) OVER w AS t"
    " FROM a WINDOW w AS (PARTITION BY skewed ORDER BY dense))",
]


@pytest.mark.parametrize("query", QUERIES)
def test_answer_matches_duckdb(engines, query):
    ours, peer = engines
    assert ours.sql(query).fetchall() == peer.sql(query).fetchall()
