"""Compares random queries over edge values of every flat type with DuckDB.

test_random_queries.py varies the shape of queries, and this their types, windows,
aggregates and set operations. The same two environment variables apply.
"""

import math
import os
import random

import pytest

COUNT = int(os.environ.get("PLAIT_RANDOM_QUERIES", "200"))
FIRST_SEED = int(os.environ.get("PLAIT_RANDOM_SEED", "0"))
LONG = "a long shared prefix"
# Each column's type and values. `n` is small, so that arithmetic on it is safe.
COLUMNS = {
    "n": ("INTEGER", [-7, -1, 0, 1, 2, 3, 100]),
    "i": ("INTEGER", [-(2**31), -1, 0, 1, 2, 2**31 - 1]),
    "l": ("BIGINT", [-(2**63), -(2**32), -1, 0, 2, 2**53 + 1, 2**63 - 1]),
    "d": ("DECIMAL(9,2)", ["-9999999.99", "-0.01", 0, "0.5", 1, "2.5", "9999999.99"]),
    "w": ("DECIMAL(30,2)", ["-1" + "0" * 25, "-0.5", 0, 1, "18446744073709551616"]),
    "f": ("DOUBLE", ["-inf", -2.5, "-0.0", 0, 0.25, 1, 2**40, "inf", "nan"]),
    "s": ("TEXT", ["", " ", "a", "ab", "B", "é", "a_%", LONG, f"{LONG}!", f"{LONG}?"]),
    "t": ("DATE", ["1900-03-01", "1969-12-31", "1970-01-01", "2024-02-29"]),
    "m": (
        "TIMESTAMP",
        ["1969-12-31 23:59:59.999999", "1970-01-01", "2024-01-31 12:00"],
    ),
    "b": ("BOOLEAN", [True, False]),
}
COMPARISONS = ["=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM"]
# What gives a value of each column's type; `{x}` stands for an expression like `x`.
FORMULAS = {
    "n": [
        "({n} + {n})",
        "({n} * {n} % 11)",
        "({n} / nullif({n}, 0))",
        "(- {n})",
        "({i} % 5)",
        "length({s})::INT",
        "month({t})::INT",
        "{b}::INT",
    ],
    "i": ["({i} / 2)", "{n}", "round({d})::INT", "({t} - {t})::INT"],
    "l": [
        "({l} / 3)",
        "({i}::BIGINT * {n})",
        "({l} % nullif({i} / 2, 0) / 1)",
        "{i}::BIGINT",
    ],
    "d": ["(- {d})", "abs({d})", "{n}::DECIMAL(9,2)", "({d} % 0.3)::DECIMAL(9,2)"],
    "w": [
        "({d} * {n})::DECIMAL(30,2)",
        "({w} - {d})::DECIMAL(30,2)",
        "{l}::DECIMAL(30,2)",
    ],
    "f": [
        "({f} + {f})",
        "({f} * {n})",
        "abs({f})",
        "({f} / 4)",
        "{n}::DOUBLE",
        "floor({f})",
    ],
    "s": [
        "({s} || {s})",
        "upper({s})",
        "substring({s}, 2, 14)",
        "{l}::TEXT",
        "{d}::TEXT",
    ],
    "t": ["({t} + {n})", "{m}::DATE"],
    "m": [
        "({m} + INTERVAL '1 month')",
        "{t}::TIMESTAMP",
        "date_trunc('day', {m})::TIMESTAMP",
    ],
    "b": [
        "({b} AND {b})",
        "({b} OR {b})",
        "(NOT {b})",
        "({s} LIKE '%a_%')",
        "({s} LIKE 'a%')",
    ],
}


def literal(kind, value):
    return f"CAST('{value}' AS {COLUMNS[kind][0]})"


def table_statements():
    """`id` is unique. Two tables have NULLs, and one has none."""
    rng = random.Random(0)
    columns = ", ".join(f"{name} {kind}" for name, (kind, _) in COLUMNS.items())
    for table, size, nulls in (("p", 14, 0.2), ("q", 45, 0.1), ("r", 25, 0)):
        yield f"CREATE TABLE {table} (id INT, {columns})"
        rows = [
            [
                "NULL" if rng.random() < nulls else literal(kind, rng.choice(values))
                for kind, (_, values) in COLUMNS.items()
            ]
            for _ in range(size)
        ]
        values = ", ".join(f"({id}, {', '.join(row)})" for id, row in enumerate(rows))
        yield f"INSERT INTO {table} VALUES {values}"


class Generator:
    """Writes queries that have one answer. A kind is the name of a column."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.aliases = ["x"]

    def pick(self, *choices):
        return self.rng.choice(choices)

    def kind(self):
        return self.pick(*COLUMNS)

    def constant(self, kind):
        return literal(kind, self.pick(*COLUMNS[kind][1]))

    def value(self, kind, depth=None):
        depth = self.pick(0, 0, 1, 1, 2) if depth is None else depth
        if depth == 0:
            return f"{self.pick(*self.aliases)}.{kind}"
        roll = self.rng.random()
        if kind == "b" and roll < 0.6:
            return self.test(depth - 1)
        if roll < 0.7:
            first, *parts = self.pick(*FORMULAS[kind]).split("{")
            return first + "".join(self.value(p[0], depth - 1) + p[2:] for p in parts)
        a, b = self.value(kind, depth - 1), self.value(kind, depth - 1)
        return self.pick(
            f"coalesce({a}, {self.constant(kind)})",
            f"{self.pick('least', 'greatest', 'nullif')}({a}, {b})",
            f"CASE WHEN {self.test(depth - 1)} THEN {a}"
            f" {self.pick('', f'ELSE {b}')} END",
        )

    def test(self, depth=None):
        kind = self.kind()
        a, comparison = self.value(kind, depth), self.pick(*COMPARISONS)
        members = ", ".join(self.constant(kind) for _ in range(self.pick(1, 3, 12)))
        return self.pick(
            f"({a} {comparison} {self.constant(kind)})",
            f"({a} {comparison} {self.value(kind, depth)})",
            f"({a} {self.pick('', 'NOT ')}IN ({members}))",
            f"({a} IS {self.pick('', 'NOT ')}NULL)",
        )

    def source(self):
        self.aliases = ["x"]
        text = f"{self.pick(*'pqr')} x"
        if self.rng.random() < 0.4:
            conditions = []
            for _ in range(self.pick(1, 1, 2)):
                kind, sides = self.kind(), []
                for alias in "xy":
                    self.aliases = [alias]
                    sides.append(self.value(kind, self.pick(0, 0, 1)))
                comparison = self.pick("=", "=", "<", ">=", "IS NOT DISTINCT FROM")
                conditions.append(f"({sides[0]} {comparison} {sides[1]})")
            self.aliases = ["x", "y"]
            join = self.pick("INNER", "LEFT", "RIGHT", "FULL")
            text += f" {join} JOIN {self.pick(*'pqr')} y ON {' AND '.join(conditions)}"
        return text + self.pick("", f" WHERE {self.test()}")

    def order(self, unique):
        direction = self.pick("", " DESC", " NULLS FIRST", " DESC NULLS LAST")
        ties = [f"{alias}.id" for alias in self.aliases] if unique else []
        return ", ".join([self.value(self.kind()) + direction, *ties])

    def aggregate(self):
        anything, number = self.value(self.kind()), self.value(self.pick(*"nildw"))
        small, other = self.value("n", 0), self.value("n", 0)
        call = self.pick(
            f"{self.pick('min', 'max', 'count')}({anything})",
            f"sum({number})",
            f"{self.pick('avg', 'var_samp', 'stddev_pop', 'median')}({small})",
            f"covar_pop({small}, {other})",
            f"bool_or({self.value('b')})",
            f"bit_xor({self.value('l')})",
            "count(*)",
        )
        return call + self.pick("", "", f" FILTER (WHERE {self.test(0)})")

    def window(self):
        partition = self.pick("", f"PARTITION BY {self.value(self.kind())} ")
        start = self.pick("UNBOUNDED PRECEDING", "3 PRECEDING", "CURRENT ROW")
        end = self.pick("UNBOUNDED FOLLOWING", "2 FOLLOWING", "CURRENT ROW")
        frame = self.pick(
            f"BETWEEN {start} AND {end}",
            "BETWEEN 4 PRECEDING AND 1 PRECEDING",
            "BETWEEN 1 FOLLOWING AND 3 FOLLOWING",
        )
        unique = f"{partition}ORDER BY {self.order(unique=True)}"
        peers = f"{partition}ORDER BY {self.order(unique=False)}"
        by_value = f"{partition}ORDER BY {self.value('n')}{self.pick('', ' DESC')}"
        value = self.value(self.kind())
        return self.pick(
            f"{self.aggregate()} OVER ({unique} ROWS {frame})",
            f"{self.aggregate()} OVER ({peers} GROUPS {frame})",
            f"{self.aggregate()} OVER ({by_value} RANGE {frame})",
            f"{self.aggregate()} OVER ({self.pick(peers, partition)})",
            f"{self.pick('rank', 'dense_rank', 'percent_rank', 'cume_dist')}()"
            f" OVER ({peers})",
            f"{self.pick('row_number()', 'ntile(4)', f'lag({value})')} OVER ({unique})",
            f"{self.pick('first_value', 'last_value')}({value})"
            f" OVER ({unique} ROWS {frame})",
        )

    def select(self, kinds):
        source = self.source()
        return f"SELECT {', '.join(map(self.value, kinds))} FROM {source}"

    def query(self):
        source, kinds = self.source(), [self.kind(), self.kind()]
        keys = ", ".join(map(self.value, kinds))
        grouping = self.pick("a", "a, b", "ROLLUP (a, b)", "CUBE (a, b)")
        operation = self.pick("UNION", "INTERSECT", "EXCEPT") + self.pick("", " ALL")
        shape = self.pick(*range(8))
        if shape < 2:
            return f"SELECT {keys}, {self.window()}, {self.window()} FROM {source}"
        if shape == 2:
            return f"SELECT {keys}, {self.aggregate()} FROM {source} GROUP BY 1, 2"
        if shape == 3:
            return f"SELECT {self.aggregate()}, {self.aggregate()} FROM {source}"
        if shape == 4:
            return (
                f"SELECT a, count(DISTINCT b), count(*)"
                f" FROM (SELECT {keys} FROM {source}) t(a, b) GROUP BY {grouping}"
            )
        if shape == 5:
            order = self.order(unique=True)
            return f"SELECT {keys} FROM {source} ORDER BY {order} LIMIT 7"
        if shape == 6:
            return f"{self.select(kinds)} {operation} {self.select(kinds)}"
        return self.select(kinds * 2)


def canonical(rows):
    """Floats are compared to nine digits, and -0 as 0."""

    def cell(value):
        if not isinstance(value, float):
            return str(value)
        return "nan" if math.isnan(value) else f"{round(value, 9) + 0.0:.9g}"

    return sorted(tuple(map(cell, row)) for row in rows)


@pytest.fixture(scope="module")
def engines(both_engines):
    return both_engines(table_statements())


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + COUNT))
def test_answer_matches_duckdb(engines, seed):
    ours, theirs = engines
    query = Generator(seed).query()
    expected = canonical(theirs.execute(query).fetchall())
    assert canonical(ours.sql(query).fetchall()) == expected, query
