"""All of TPC-DS at a small scale, against DuckDB."""

import pytest

from bench.tpcds import check
from bench.tpcds.data import TPCDS

SCALE = 0.03


@pytest.fixture(scope="module")
def connection():
    return check.connect(SCALE, "loaded", threads=2)


@pytest.mark.parametrize("number", TPCDS.query_numbers)
def test_answer_matches(connection, number):
    assert check.fault(connection, number, check.expected(SCALE, number)) is None
