"""All of TPC-H at a small scale, against DuckDB."""

import pyarrow as pa
import pytest

from bench import answers
from bench.tpch import check, data

SCALE = 0.01


@pytest.fixture(scope="module")
def cases():
    return {n: check.cases(SCALE, [n], seeds=[1]) for n in data.QUERY_NUMBERS}


@pytest.fixture(
    scope="module",
    params=[(mode, threads) for mode in data.MODES for threads in (1, 2)],
    ids=str,
)
def connection(request):
    return check.connect(SCALE, *request.param)


@pytest.mark.parametrize("number", data.QUERY_NUMBERS)
def test_answers_match(connection, cases, number):
    for case in cases[number]:
        assert check.fault(connection, case) is None, case.query


@pytest.mark.parametrize(
    ("ending", "keys", "values", "right"),
    [
        ("ORDER BY k", [1, 2, 2], [1.0, 3.0, 2.0 + 1e-14], True),
        ("ORDER BY k", [2, 2, 1], [2.0, 3.0, 1.0], False),
        ("ORDER BY k", [1, 2, 2], [1.0, 2.0, 3.0001], False),
        ("ORDER BY k", [1, 2, 2], [1.0, 2.0, None], False),
        ("ORDER BY k", [1, 2], [1.0, 2.0], False),
        ("ORDER BY k ASC\nLIMIT 3;\n", [1, 2, 2], [1.0, 2.0, 9.0], True),
        ("ORDER BY k LIMIT 3", [1, 2, 2], [9.0, 2.0, 3.0], False),
        ("ORDER BY k LIMIT 4", [1, 2, 2], [1.0, 2.0, 9.0], False),
        ("", [2, 2, 1], [2.0, 3.0, 1.0], True),
    ],
)
def test_the_comparison_allows_only_what_sql_leaves_open(ending, keys, values, right):
    expected = pa.table({"k": [1, 2, 2], "v": [1.0, 2.0, 3.0]})
    actual = pa.table({"k": keys, "v": values})
    difference = answers.difference(f"SELECT k, v FROM t {ending}", actual, expected)
    assert (difference is None) == right
