"""Compares the answers to random queries with DuckDB's.

PLAIT_RANDOM_QUERIES=5000 runs more of them, and PLAIT_RANDOM_SEED other ones.
"""

import os
import random
from collections import Counter

import duckdb
import pytest

COUNT = int(os.environ.get("PLAIT_RANDOM_QUERIES", "120"))
FIRST_SEED = int(os.environ.get("PLAIT_RANDOM_SEED", "0"))
# Sizes differ so that joins build either side. `w` has many more keys than the rest.
TABLES = {"none": 0, "one": 1, "p": 4, "q": 6, "r": 9, "w": 40}
COMPARISONS = ["=", "=", "=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM"]


def table_statements():
    """Every table has a, b and c, which may be NULL, and k, which may not."""
    rng = random.Random(0)
    for name, size in TABLES.items():
        yield f"CREATE TABLE t_{name} (k INT, a INT, b INT, c INT, s TEXT)"
        values = ["NULL", "NULL", *range(max(4, size // 2))]
        texts = ["NULL", "'ab'", "'abc'", "'b'", "''"]
        rows = [
            f"({k}, {rng.choice(values)}, {rng.choice(values)},"
            f" {rng.choice(values[1:6])}, {rng.choice(texts)})"
            for k in range(size)
        ]
        if rows:
            yield f"INSERT INTO t_{name} VALUES {', '.join(rows)}"


class Generator:
    """Writes queries over integers that have one answer, and raise no error.

    A scope is a list of the columns in reach, which lists a column more often
    the likelier it is to be picked. `depth` is how much further queries may nest.
    """

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.names = 0
        self.ctes = []
        self.scans = 0

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *choices):
        return self.rng.choice(choices)

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def value(self, scope, depth):
        column, other = self.pick(*scope), self.pick(*scope)
        if depth > 0 and self.chance(0.2):
            return self.scalar_subquery(scope, depth - 1)
        if self.chance(0.7):
            return column
        return self.pick(
            f"({column} + {other})",
            f"({column} - 1)",
            f"coalesce({column}, {self.pick(0, other)})",
            f"CASE WHEN {self.condition(scope, 0)} THEN {column} ELSE 1 END",
            f"CASE WHEN {other} <> 0 THEN {column} / {other} END",
            "2",
        )

    def condition(self, scope, depth):
        if depth > 0 and self.chance(0.45):
            return self.subquery_test(scope, depth - 1)
        if self.chance(0.25):
            a, b, c = (self.condition(scope, depth // 2) for _ in range(3))
            return self.pick(
                f"({a} AND {b})",
                f"({a} OR {b})",
                f"NOT ({a})",
                f"({a} AND {b} OR {a} AND {c})",
            )
        column, comparison = self.pick(*scope), self.pick(*COMPARISONS)
        if self.chance(0.55):
            return f"({column} {comparison} {self.value(scope, depth)})"
        return self.pick(
            f"({column} {comparison} {self.rng.randrange(4)})",
            f"({column} IS {self.pick('', 'NOT ')}NULL)",
            f"({column} {self.pick('', 'NOT ')}IN (1, 2, {self.pick(3, 0, 'NULL')}))",
            f"CASE WHEN {column} <> 0 THEN 6 / {column} > {self.pick(*scope)} END",
        )

    def subquery_test(self, scope, depth):
        column, rows = self.pick(*scope), self.query(scope, depth, 1)
        return self.pick(
            f"{self.pick('', 'NOT ')}EXISTS ({rows})",
            f"({column} {self.pick('', 'NOT ')}IN ({rows}))",
            f"({column} {self.pick('', 'NOT ')}IN ({rows}))",
            f"({column} {self.pick('<', '>=', '<>')} {self.pick('ANY', 'ALL')}"
            f" ({rows}))",
        )

    def scalar_subquery(self, scope, depth):
        if self.chance(0.3):
            return f"({self.select(scope, depth, 1)} ORDER BY 1 LIMIT 1)"
        source, own = self.source(scope, depth)
        where = self.where(own, scope, depth)
        having = self.pick("", "", "", " HAVING count(*) < 3")
        return f"(SELECT {self.aggregate(own)} FROM {source}{where}{having})"

    def aggregate(self, own):
        function = self.pick("count", "count", "sum", "min", "max")
        distinct = self.pick("", "", "DISTINCT ")
        call = f"{function}({distinct}{self.pick(*own)})"
        return f"CAST({self.pick(call, call, call, 'count(*)')} AS INT)"

    def table(self, outer, depth):
        alias = self.name("t")
        if depth > 0 and self.chance(0.3):
            rows = f"({self.query(outer, depth - 1, 2)})"
        elif self.ctes and self.chance(0.5):
            rows = self.pick(*self.ctes)
        else:
            # A few scans of the large table are enough to make products slow.
            self.scans += 1
            large = ["w", "w"] if self.scans <= 2 else []
            table = self.pick(*"ppqqrr" * 2, "none", "one", *large)
            columns = [f"{alias}.{column}" for column in "kabc"]
            if self.chance(0.1):
                columns.append(f"CAST(length({alias}.s) AS INT)")
            return f"t_{table} {alias}", columns
        return f"{rows} {alias}(x, y)", [f"{alias}.x", f"{alias}.y"]

    def source(self, outer, depth):
        text, own = self.table(outer, depth)
        for _ in range(self.pick(0, 0, 0, 1, 1, 2, depth + 1)):
            kind = self.pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL")
            if depth > 0 and kind in ("INNER", "LEFT") and self.chance(0.25):
                alias = self.name("t")
                rows = self.query(own + outer, depth - 1, 1)
                text += f" {kind} JOIN LATERAL ({rows}) {alias}(x) ON true"
                own = [*own, f"{alias}.x"]
                continue
            right, added = self.table(outer, depth)
            on = f"{self.pick(*own)} = {self.pick(*added)}"
            own = own + added
            if self.chance(0.35):
                inner = kind == "INNER"
                on += f" AND {self.condition(own + outer * inner, depth * inner)}"
            text += f" {kind} JOIN {right} ON {on}"
        return text, own

    def where(self, own, outer, depth):
        conditions = []
        while outer and self.chance(0.75 if not conditions else 0.25):
            comparison = self.pick("=", *COMPARISONS)
            conditions.append(f"{self.pick(*own)} {comparison} {self.pick(*outer)}")
        if self.chance(0.6):
            conditions.append(self.condition(own * 3 + outer, depth))
        if self.chance(0.08):
            divisor = self.pick(*own, *outer)
            conditions.append(f"{divisor} <> 0 AND 4 / {divisor} = {self.pick(*own)}")
        self.rng.shuffle(conditions)
        return f" WHERE {' AND '.join(conditions)}" if conditions else ""

    def select(self, outer, depth, width):
        source, own = self.source(outer, depth)
        rest = f"FROM {source}{self.where(own, outer, depth)}"
        if self.chance(0.7):
            values = [self.value(own * 3 + outer, depth) for _ in range(width)]
            return f"SELECT {self.pick('', '', 'DISTINCT ')}{', '.join(values)} {rest}"
        keys = self.rng.sample(own, min(len(own), self.pick(0, 1, 1, 2)))
        values = [self.aggregate(own)]
        values += [self.pick(self.aggregate(own), *keys) for _ in range(width - 1)]
        rest += f" GROUP BY {', '.join(keys)}" if keys else ""
        if self.chance(0.3):
            bound = self.pick(1, 2, *keys, *outer)
            rest += f" HAVING {self.aggregate(own)} {self.pick(*COMPARISONS)} {bound}"
        return f"SELECT {', '.join(values)} {rest}"

    def query(self, outer, depth, width):
        if depth > 0 and self.chance(0.12):
            name, rows = self.name("c"), self.query(outer, depth - 1, 2)
            self.ctes.append(name)
            body = self.select(outer, depth, width)
            self.ctes.pop()
            return f"WITH {name} AS ({rows}) {body}"
        text = self.select(outer, depth, width)
        if self.chance(0.12):
            other = self.select(outer, depth // 2, width)
            text += f" {self.pick('UNION ALL', 'UNION ALL', 'UNION')} {other}"
        if self.chance(0.15):
            keys = [f"{key + 1}{self.pick('', ' DESC')}" for key in range(width)]
            text += f" ORDER BY {', '.join(keys)} LIMIT {self.pick(1, 2, 3)}"
            text += self.pick("", "", " OFFSET 1")
        return text


def random_query(seed):
    """Longer queries find no more, and can have millions of rows."""
    generator = Generator(seed)
    while True:
        generator.scans = 0
        query = generator.query([], generator.pick(1, 2, 2, 3), 3)
        if 2 <= generator.scans <= 8:
            return query


@pytest.fixture(scope="module")
def engines(both_engines):
    return list(both_engines(table_statements()))


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + COUNT))
def test_answer_matches_duckdb(engines, both_engines, seed):
    ours, theirs = engines
    query = random_query(seed)
    answer = ours.sql(query).fetchall()
    try:
        expected = theirs.execute(query).fetchall()
    except duckdb.Error as error:
        # An internal error leaves that connection of no further use.
        if isinstance(error, duckdb.InternalException):
            engines[:] = both_engines(table_statements())
        pytest.skip(f"DuckDB cannot run this: {error}")
    assert Counter(answer) == Counter(expected), query
