"""Compares two engines' answers, allowing only what SQL leaves open."""

import itertools
import math
import re
from typing import Any

import pyarrow as pa

Row = tuple[Any, ...]
FINAL_ORDER = re.compile(
    r"ORDER\s+BY\s+([\w\s,]+?)(?:\s+LIMIT\s+(\d+))?[\s;]*$", re.IGNORECASE
)


def difference(query: str, actual: pa.Table, expected: pa.Table) -> str | None:
    """How `actual` is wrong, if it is.

    Floats may differ by rounding. Rows that the query's ORDER BY, which must name
    output columns, does not tell apart may come in any order.
    """
    if actual.shape != expected.shape:
        return f"got {actual.shape} rows and columns, expected {expected.shape}"
    order = FINAL_ORDER.search(query)
    names = [term.split()[0] for term in order[1].split(",")] if order else []
    keys = [expected.column_names.index(name) for name in names]
    limited = bool(order and order[2] and int(order[2]) == len(expected))

    def key(row: Row) -> Row:
        return tuple(row[column] for column in keys)

    got = _rows(actual)
    start = 0
    for _, group in itertools.groupby(_rows(expected), key):
        theirs = list(group)
        ours = got[start : start + len(theirs)]
        start += len(theirs)
        # A LIMIT may keep any of the rows that tie at its edge.
        if limited and start == len(got):
            ours, theirs = list(map(key, ours)), list(map(key, theirs))
        for a, b in zip(_sorted(ours), _sorted(theirs), strict=True):
            if not all(map(_same, a, b)):
                return f"near row {start}: got {a}, expected {b}"
    return None


def _rows(table: pa.Table) -> list[Row]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def _sorted(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: [(value is None, value) for value in row])


def _same(a: Any, b: Any) -> bool:
    if a is not None and b is not None and float in (type(a), type(b)):
        return math.isclose(a, b, rel_tol=1e-10)
    return bool(a == b)
