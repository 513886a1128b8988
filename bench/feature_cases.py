"""The statements that bench.features times. Both engines get the same text.

Each ends in a few totals, so that the time is the feature's and not the export's.
"""

from typing import NamedTuple

PEER_SETTINGS = [
    "SET integer_division = true",
    "SET default_null_order = 'nulls_last_on_asc_first_on_desc'",
    "SET TimeZone = 'UTC'",
]


class Case(NamedTuple):
    # In it, `$rows` stands for the size of `t`.
    timed: str
    before: tuple[str, ...] = ()
    # Gives the answer, where `timed` has none or an approximate one.
    check: str = ""


def definitions(rows: int) -> list[str]:
    """`t` has unique `id` and `u`, 1,000 values of `g` and 12 of `m`; `d` is small."""
    return [
        f"""CREATE TABLE t AS SELECT i AS id, i * 2654435761 % 4294967291 AS u,
              (i * 7919 % 1000)::INTEGER AS g, (i % 12)::INTEGER AS m,
              nullif(i * 104729 % 10007, 0)::INTEGER AS v,
              (i * 15485863 % 100003)::DOUBLE / 8 AS x,
              'Straße ' || i * 31 % 50021 || ' north' AS s,
              TIMESTAMP '2020-01-01' + i * 7 % 100000000 * INTERVAL '1 second' AS ts
            FROM range({rows}) r(i)""",
        """CREATE TABLE d AS SELECT i::INTEGER AS g, i * 10 AS low, i * 10 + 9 AS high
            FROM range(1000) r(i)""",
    ]


def total(expression: str, source: str = "t") -> Case:
    return Case(
        f"SELECT count(y), sum(y::DOUBLE) FROM (SELECT {expression} AS y FROM {source})"
    )


def of_rows(query: str, column: str = "v") -> Case:
    return Case(f"SELECT count(*), sum({column}::DOUBLE) FROM ({query})")


def grouped(aggregate: str) -> Case:
    return total(aggregate, "t GROUP BY g")


def roughly(query: str, test: str) -> Case:
    return Case(query, check=f"SELECT {test} FROM ({query}) q(y)")


def change(statement: str, table: str = "w AS SELECT id, g, v, x FROM t") -> Case:
    check = "SELECT count(*), count(v), sum(v::DOUBLE), sum(id::DOUBLE) FROM w"
    return Case(statement, (f"CREATE OR REPLACE TABLE {table}",), check)


def load(columns: str) -> Case:
    return change("INSERT INTO w (id, v) SELECT u, v FROM t", f"w ({columns})")


def set_operation(operator: str) -> Case:
    halves = "SELECT v, g FROM t WHERE m < 7", "SELECT v, g FROM t WHERE m > 4"
    return of_rows(f" {operator} ".join(halves))


BY_GROUP = "PARTITION BY g ORDER BY"

QUERIES = {
    "window rank": total(f"rank() OVER ({BY_GROUP} v)"),
    "window lag": total("v - lag(v) OVER (ORDER BY u)"),
    "window total": total("sum(v) OVER (PARTITION BY g)"),
    "window ROWS": total(f"max(v) OVER ({BY_GROUP} id ROWS 100 PRECEDING)"),
    "window RANGE": total(f"sum(x) OVER ({BY_GROUP} v RANGE 50 PRECEDING)"),
    "window GROUPS": total(f"count(*) OVER ({BY_GROUP} m GROUPS 1 PRECEDING)"),
    "named window": total(
        "sum(v) OVER w + row_number() OVER w", f"t WINDOW w AS ({BY_GROUP} id)"
    ),
    "QUALIFY": of_rows(f"FROM t QUALIFY row_number() OVER ({BY_GROUP} u) <= 3"),
    **{
        operator: set_operation(operator)
        for name in ("UNION", "INTERSECT", "EXCEPT")
        for operator in (name, f"{name} ALL")
    },
    "ROLLUP": total("sum(v)", "t GROUP BY ROLLUP (g, m)"),
    "CUBE": total("sum(v)", "t GROUP BY CUBE (g, m)"),
    "GROUPING SETS": total("sum(x)", "t GROUP BY GROUPING SETS (g, m, v)"),
    "recursive CTE": of_rows(
        """WITH RECURSIVE r(v) AS (SELECT 0::BIGINT UNION ALL
             SELECT id FROM r JOIN t ON (id - 1) / 16 = r.v AND id > 0) FROM r"""
    ),
    "FULL JOIN": total("a.v + b.v", "t a FULL JOIN t b ON a.id = b.u"),
    "NATURAL JOIN": total("v + low", "t NATURAL JOIN d"),
    "JOIN USING": total("a.v + b.g", "t a JOIN t b USING (u)"),
    "LATERAL": total(
        "top", "d, LATERAL (SELECT max(v) AS top FROM t WHERE t.g = d.g) l"
    ),
    "ASOF JOIN": total(
        "b.v", "t a ASOF JOIN (FROM t WHERE m = 0) b ON a.g = b.g AND a.u >= b.u"
    ),
    "inequality join": total("d.g", "t JOIN d ON v >= low AND v <= high"),
    "ANY": of_rows("FROM t WHERE v > ANY (SELECT high FROM d WHERE g > 500)"),
    "ALL": of_rows("FROM t WHERE v > ALL (SELECT low FROM d WHERE d.g = t.g)"),
    "DISTINCT ON": of_rows("SELECT DISTINCT ON (g) v FROM t ORDER BY g, u"),
    "OFFSET": of_rows("SELECT v FROM t ORDER BY u LIMIT 100 OFFSET 5000"),
    "sample share": roughly(
        "SELECT avg(v) FROM t TABLESAMPLE BERNOULLI (10 PERCENT)", "abs(y - 5000) < 600"
    ),
    "sample rows": Case("SELECT count(*), max(id) >= 0 FROM t USING SAMPLE 1000 ROWS"),
}

STATEMENTS = {
    "CREATE OR REPLACE": change("CREATE OR REPLACE TABLE w AS SELECT id, v, s FROM t"),
    "INSERT SELECT": change("INSERT INTO w SELECT id, g, v, x FROM t"),
    "UPDATE few": change("UPDATE w SET v = 0 WHERE id BETWEEN 500 AND 509"),
    "UPDATE all": change("UPDATE w SET v = v + 1"),
    "UPDATE FROM": change("UPDATE w SET v = low FROM d WHERE d.g = w.g AND low < 999"),
    "DELETE few": change("DELETE FROM w WHERE id BETWEEN 500 AND 509"),
    "DELETE a tenth": change("DELETE FROM w WHERE g < 100"),
    "ALTER ADD": change("ALTER TABLE w ADD COLUMN n INTEGER DEFAULT 7"),
    "ALTER TYPE": change("ALTER TABLE w ALTER v TYPE DOUBLE"),
    "DEFAULT, NOT NULL": load("id BIGINT NOT NULL, v INTEGER, n INTEGER DEFAULT 7"),
    "CHECK": load("id BIGINT, v INTEGER CHECK (v > 0)"),
    "PRIMARY KEY": load("id BIGINT PRIMARY KEY, v INTEGER"),
    "UNIQUE": load("id BIGINT UNIQUE, v INTEGER"),
}

CONVENIENCES = {
    "FROM first, BY ALL": Case("FROM t SELECT m, sum(v), GROUP BY ALL ORDER BY ALL"),
    "EXCLUDE, REPLACE": of_rows("SELECT * EXCLUDE (s) REPLACE (v * 2 AS v) FROM t"),
    "reused alias": of_rows("SELECT v * 2 AS a, a + g AS b FROM t WHERE a > 9", "b"),
    "PIVOT": Case("PIVOT t ON m USING sum(v) GROUP BY g"),
    "UNPIVOT": of_rows("UNPIVOT (SELECT id, g, m, v FROM t) ON g, m, v", "value"),
    "TRY_CAST": total("TRY_CAST(substring(s, 8, 4) AS INTEGER)"),
    "range": total("i % 7", "range($rows) r(i)"),
    "generate_series": total("i", "t, generate_series(1, m / 4) r(i)"),
    "DESCRIBE": Case("SELECT column_name FROM (DESCRIBE t)"),
    "SUMMARIZE": Case(
        "SUMMARIZE t", check='SELECT column_name, "count" FROM (SUMMARIZE t)'
    ),
    "SHOW TABLES": Case("SHOW TABLES"),
    "information_schema": Case(
        "SELECT column_name FROM information_schema.columns WHERE table_name = 't'"
    ),
}

TYPES = {
    "unsigned": total("u::UINTEGER / 3::UINTEGER + m::UTINYINT"),
    "REAL": total("g::REAL * 0.5::REAL"),
    "TIME": total("extract(minute FROM ts::TIME)"),
    "TIMESTAMP_NS": of_rows("FROM t WHERE ts::TIMESTAMP_NS > '2020-01-01 05:00'"),
    "time zones": total(
        "extract(hour FROM ts::TIMESTAMPTZ AT TIME ZONE 'Europe/Paris')"
    ),
    "BLOB": total("octet_length(('b' || v)::BLOB)"),
    "UUID": total(
        "count(DISTINCT ('00000000-0000-0000-0000-0000000' || 10000 + v)::UUID)"
    ),
    "list": total("[g, m, v][m % 3 + 1]"),
    "fixed array": total("([x, g, m]::DOUBLE[3])[2]"),
    "struct": total("p.a + p.b", "(SELECT {'a': g, 'b': m} AS p FROM t GROUP BY p)"),
    "map": total("MAP {'a': g, 'b': v}['b']"),
    "UNNEST": total("unnest([g, m, v])"),
    "JSON": total("""(('{"a": {"b": ' || g || '}}')::JSON -> 'a' ->> 'b')::INTEGER"""),
}

AGGREGATES = {
    "count DISTINCT": grouped("count(DISTINCT v)"),
    "FILTER": grouped("sum(v) FILTER (WHERE m < 6)"),
    "variance": grouped("var_samp(x)"),
    "correlation": grouped("abs(corr(x, x + v))"),
    "regression": grouped("regr_slope(x + v, x)"),
    "median": grouped("median(x)"),
    "percentile_cont": grouped("percentile_cont(0.9) WITHIN GROUP (ORDER BY x)"),
    "percentile_disc": grouped("percentile_disc(0.9) WITHIN GROUP (ORDER BY x)"),
    "mode": grouped("mode(greatest(v, 9000))"),
    "string_agg": grouped("length(string_agg(s, ','))"),
    "array_agg ORDER BY": grouped("(array_agg(v ORDER BY u))[2]"),
    "arg_min, arg_max": grouped("arg_min(x, u) + arg_max(x, u)"),
    "approx_count_distinct": roughly(
        "SELECT approx_count_distinct(v) FROM t", "abs(y - 10000) < 3000"
    ),
    "approx_quantile": roughly(
        "SELECT approx_quantile(v, 0.5) FROM t", "abs(y - 5000) < 200"
    ),
}

FUNCTIONS = {
    "strings": total("length(replace(lower(s), 'north', 'n') || reverse(s))"),
    "regular expressions": total("length(regexp_extract(s, '[0-9]+'))"),
    "dates": total("extract(dow FROM date_trunc('month', ts) + INTERVAL 3 DAY)"),
    "maths": total("sqrt(x) + ln(x + 1) + sin(x)"),
    "lists": total("list_sort([g, v % 1000, m])[1]"),
    "EXPLAIN ANALYZE": Case(
        "EXPLAIN ANALYZE SELECT g, sum(v) FROM t WHERE m > 2 GROUP BY g",
        check="SELECT g, sum(v) FROM t WHERE m > 2 GROUP BY g",
    ),
}

CASES = QUERIES | STATEMENTS | CONVENIENCES | TYPES | AGGREGATES | FUNCTIONS
