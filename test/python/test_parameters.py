"""A statement that comes again with other parameters, and reuses its code."""

import datetime
import random
from decimal import Decimal

import pytest

import plait

SETUP = """
CREATE TABLE t AS SELECT i AS id, (i % 7)::TINYINT AS k, nullif(i % 5, 0) AS maybe,
  (i / 4.0)::DECIMAL(9,2) AS price, i * 0.25::DOUBLE AS x, (i / 8.0)::REAL AS r,
  'a long name ' || i % 9 AS s,
  DATE '2026-01-01' + (i % 40)::INT AS day FROM range(300) r(i);
CREATE TABLE u AS SELECT i AS k, i * i AS w FROM range(5) r(i);
CREATE FUNCTION scaled LANGUAGE toy AS $$ def scaled(a, b) { return a * b; } $$
"""
NUMBERS = [0, 1, 2, 3, 5, -1, 100, 128, 299, 2**31 - 1, 2**40, None]
VALUES = {
    "n": NUMBERS,
    "x": [0.0, -0.0, 0.1, 2.5, 30.0, float("nan"), float("inf"), 1e308],
    "m": [
        Decimal(text) for text in ("0.25", "1.50", "7.75", "1.255", "123456789012.5")
    ],
    "s": ["", "a long name 3", "a long name 4", "%3", "a%", "_ long%", "b", None],
    "d": [datetime.date(2026, 1, day) for day in (1, 9, 30)] + ["2026-01-05", "soon"],
}
QUERIES = [
    ("nn", "SELECT id FROM t WHERE id >= ? AND k < ?"),
    ("nn", "SELECT id FROM t WHERE NOT (k = ? OR ? < maybe)"),
    ("nn", "SELECT id FROM t WHERE k IN (?, ?) OR maybe IS NOT DISTINCT FROM 1"),
    ("nn", "SELECT id * ?, id / ? FROM t"),
    ("nn", "SELECT id % ? AS g, sum(price * ?) FROM t GROUP BY g"),
    ("nn", "SELECT round(price, ?) FROM t ORDER BY id LIMIT ?"),
    ("nn", "SELECT id, w FROM t LEFT JOIN u ON t.k = u.k + ? AND w > ?"),
    (
        "nn",
        "SELECT c FROM t LEFT JOIN (SELECT k, ? c FROM u) USING (k) WHERE id < ?",
    ),
    ("nn", "SELECT k FROM u WHERE ? < (SELECT count(*) FROM t WHERE t.k = u.k + ?)"),
    (
        "nn",
        "SELECT k, count(*) FILTER (WHERE id > ?) FROM t GROUP BY k HAVING max(id) > ?",
    ),
    ("nn", "SELECT sum(id + ?) OVER (ORDER BY id), coalesce(maybe, ?) FROM t"),
    ("nn", "SELECT CASE WHEN id > ? THEN 1 / (id - ?) END FROM t"),
    ("nn", "SELECT ? AS c FROM u UNION SELECT k + ? FROM u"),
    ("n", "SELECT count(*) FROM range(? % 1000)"),
    ("n", "WITH RECURSIVE r(n) AS (SELECT 0 UNION SELECT (n + ?) % 9 FROM r) FROM r"),
    ("xx", "SELECT x * ? FROM t WHERE r <= ?"),
    ("xx", "SELECT scaled(x, ?) FROM t WHERE x <> ?"),
    ("mm", "SELECT price + ? FROM t WHERE price > ?"),
    ("ss", "SELECT s || ?, [s, ?] FROM t"),
    ("ss", "SELECT id FROM t WHERE s LIKE ? OR s = ?"),
    ("ss", "SELECT max(?), count(*) FROM t WHERE s >= ? GROUP BY s"),
    ("dn", "SELECT id FROM t WHERE day >= ? AND day < DATE '2026-01-20' + ?"),
]


@pytest.fixture(scope="module")
def pair():
    """One connection that reuses code, and one that is made to forget it."""
    both = plait.connect(threads=1), plait.connect(threads=1)
    for con in both:
        con.sql(SETUP)
    return both


def outcome(con, query, parameters):
    try:
        result = con.sql(query, parameters)
    except plait.Error as error:
        return str(error)
    return result.types, sorted(result.fetchall(text=True), key=repr)


@pytest.mark.parametrize(("kinds", "query"), QUERIES)
def test_reused_code_answers_as_fresh_code(pair, kinds, query):
    reusing, fresh = pair
    draw = random.Random(query)
    answered = 0
    for _ in range(60):
        # Mostly ordinary values, since another type or a NULL starts afresh.
        values = [VALUES[kind][: draw.choice([4, 4, 99])] for kind in kinds]
        parameters = [draw.choice(choices) for choices in values]
        fresh.sql("SET threads = 1")
        expected = outcome(fresh, query, parameters)
        assert outcome(reusing, query, parameters) == expected, parameters
        answered += not isinstance(expected, str)
    assert answered > 10


@pytest.mark.parametrize("rows", [100, 1_000_000])
def test_from_the_third_run_nothing_is_compiled(con, rows):
    con.sql(f"CREATE TABLE t AS SELECT i AS id FROM range({rows}) r(i)")
    results = [con.sql("SELECT id + 1 FROM t WHERE id = $1", [n]) for n in range(5)]
    assert [result.fetchall() for result in results] == [[(n + 1,)] for n in range(5)]
    assert [result.timings.compiling > 0 for result in results] == [1, 1, 0, 0, 0]


def test_a_change_is_seen(con):
    con.sql("CREATE TABLE t AS SELECT 1 AS n")
    query = "SELECT sum(n) FROM t WHERE n > $1"
    assert [con.sql(query, [-n]).fetchone() for n in range(3)] == [(1,)] * 3
    con.sql("INSERT INTO t VALUES (2000000000)")
    assert con.sql(query, [-4]).fetchone() == (2000000001,)


def test_open_streams_keep_their_own_parameters(con):
    con.sql("CREATE TABLE t AS SELECT 'x' || i AS s FROM range(3) r(i)")
    words = [f"a word of some length {n}" for n in range(4)]
    streams = [con.stream("SELECT $1 || s FROM t", [word]) for word in words]
    assert [s.read_all()[0][0].as_py() for s in streams] == [w + "x0" for w in words]
