"""Generated code and the constant folder must agree, errors included."""

import itertools

import pytest

import plait

VALUES = {
    "SMALLINT": [-32768, -1, 0, 32767],
    "BIGINT": [-(2**63), -1, 0, 7, 2**24 + 1, 2**53 + 1, 2**63 - 1],
    "DECIMAL(18,3)": ["-999999999999999.999", "-0.5", 0, "2.5"],
    "DECIMAL(38,3)": ["-" + "9" * 35, 0, "0.001", 2**64],
    "REAL": ["-3e38", 0, 0.1, "inf", "nan"],
    "DOUBLE": ["-1e308", "-0.0", 0.1, "inf", "nan"],
    "DATE": ["0001-01-01", "1969-12-31", "2262-04-12", "5000000-01-01"],
    "TIMESTAMP": [
        "1600-01-01",
        "1969-12-31",
        "1969-12-31 23:59:59.999999",
        "2262-04-12",
    ],
}
NUMBERS = list(VALUES)[:-2]
CASTS = [
    *itertools.permutations(NUMBERS, 2),
    ("DATE", "TIMESTAMP"),
    *(("TIMESTAMP", to) for to in ("DATE", "TIME", "TIMESTAMP_NS")),
]


def assert_agree(con, formula, literals):
    """A table's values are not folded, and those of a lone SELECT are."""
    names = "ab"[: len(literals)]
    row = ", ".join(f"{x} AS {name}" for x, name in zip(literals, names, strict=True))
    con.sql(f"CREATE OR REPLACE TABLE t AS SELECT {row}")

    def outcome(arguments, source):
        try:
            query = f"SELECT {formula.format(*arguments)} {source}"
            return con.sql(query).fetchall(text=True)
        except plait.Error:
            return "error"

    assert outcome(names, "FROM t") == outcome(literals, ""), literals


@pytest.mark.parametrize(("source", "target"), CASTS)
def test_casts(con, source, target):
    for value in VALUES[source]:
        assert_agree(con, f"{{}}::{target}", [f"'{value}'::{source}"])


@pytest.mark.parametrize("operator", ["+", "-", "*", "/", "%", "<", "="])
@pytest.mark.parametrize("kind", NUMBERS)
def test_operators(con, kind, operator):
    literals = [f"'{value}'::{kind}" for value in VALUES[kind]]
    for pair in itertools.product(literals, repeat=2):
        assert_agree(con, f"{{}} {operator} {{}}", pair)
