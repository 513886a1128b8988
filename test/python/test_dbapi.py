"""The Database API, PEP 249."""

import datetime

import pandas as pd
import pytest

import plait


@pytest.fixture
def cursor(con):
    cursor = con.cursor()
    cursor.execute("CREATE TABLE t (n INT, s TEXT)")
    return cursor.executemany("INSERT INTO t VALUES (?, ?)", enumerate("abcd'"))


def test_each_row_is_fetched_once(cursor):
    cursor.execute("SELECT n FROM t WHERE n >= ?", (0,))
    assert cursor.rowcount == 5
    assert cursor.fetchone() == (0,)
    assert cursor.fetchmany() == [(1,)]
    assert cursor.fetchmany(0) == []
    assert cursor.fetchmany(2) == [(2,), (3,)]
    assert cursor.fetchall() == [(4,)]
    assert (cursor.fetchone(), cursor.fetchmany(2**70), cursor.fetchall()) == (
        None,
        [],
        [],
    )
    assert list(cursor.execute("SELECT n FROM t WHERE s = ?", ["'"])) == [(4,)]


def test_cursors_share_tables_but_not_rows(con, cursor):
    first, second = con.execute("FROM t"), con.execute("FROM t")
    assert first.fetchone() == second.fetchone() == (0, "a")
    assert first.df().shape == first.pl().shape == first.arrow().shape == (5, 2)


def test_description(cursor):
    assert (cursor.description, cursor.rowcount) == (None, -1)
    cursor.execute(
        "SELECT 1.5 AS d, ? AS s, ? AS b, ? AS t, [1.5] AS l",
        ["a", plait.Binary(b"a"), plait.Date(2026, 1, 2)],
    )
    assert [column[0] for column in cursor.description] == list("dsbtl")
    kinds = [plait.NUMBER, plait.STRING, plait.BINARY, plait.DATETIME, plait.ROWID]
    matches = [[k for k in kinds if c[1] == k] for c in cursor.description]
    assert matches == [[kind] for kind in kinds[:4]] + [[]]
    assert cursor.fetchone()[3] == datetime.date(2026, 1, 2)


def test_errors(con, cursor):
    with pytest.raises(plait.ProgrammingError, match="no rows"):
        cursor.fetchall()
    cursor.execute("FROM t")
    with pytest.raises(plait.DatabaseError, match="nope"):
        cursor.execute("SELECT nope")
    with pytest.raises(plait.ProgrammingError):
        cursor.fetchone()
    with pytest.raises(plait.NotSupportedError):
        con.rollback()
    cursor.close()
    with pytest.raises(plait.InterfaceError, match="closed"):
        cursor.execute("SELECT 1")
    with pytest.raises(plait.Error, match="in memory"):
        plait.connect("my.db")


@pytest.mark.filterwarnings("ignore:pandas only supports")
def test_pandas_reads_through_it(con, cursor):
    frame = pd.read_sql("SELECT * FROM t WHERE n < ?", con, params=[2])
    assert frame.to_dict("list") == {"n": [0, 1], "s": ["a", "b"]}
    assert [len(part) for part in pd.read_sql("FROM t", con, chunksize=2)] == [2, 2, 1]
