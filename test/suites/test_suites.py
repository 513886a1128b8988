"""Other projects' test data: `pytest test/suites --suites=FOLDER`."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import plait
import sqllogictest


def pytest_generate_tests(metafunc):
    suites = metafunc.config.getoption("suites")
    for name, pattern in [
        ("script", "sqllogictest/*.test"),
        ("parquet", "parquet/*.parquet"),
    ]:
        if name in metafunc.fixturenames:
            files = sorted(suites.glob(pattern)) if suites else []
            metafunc.parametrize(name, files, ids=lambda path: path.name)


def test_sqllogictest(script):
    passed, failures = sqllogictest.run_file(script, threads=2)
    if failures:
        count = f"{len(failures)} records fail and {passed} hold; the first:"
        pytest.fail("\n".join([count, *failures[:5]]), pytrace=False)


def comparable(column):
    """Values that are equal exactly if their bits are, whatever type holds them."""
    if pa.types.is_floating(column.type):
        return [repr(value) for value in column.cast(pa.float64()).to_pylist()]
    return column.to_pylist()


def test_parquet_reads_as_in_pyarrow(parquet):
    expected = pq.read_table(parquet)
    con = plait.connect()
    source = "'{}'".format(str(parquet).replace("'", "''"))
    assert con.sql(f"SELECT count(*) FROM {source}").fetchall() == [(len(expected),)]
    for name, column in zip(expected.column_names, expected.columns, strict=True):
        query = 'SELECT "{}" FROM {}'.format(name.replace('"', '""'), source)
        assert comparable(con.sql(query).arrow()[0]) == comparable(column), name
