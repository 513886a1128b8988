"""Writes a benchmark into the working folder: `generator.py tpch|tpcds queries|SCALE`.

It runs under the Python of bench/environment.yml, whose DuckDB has the generators.
"""

import sys
from pathlib import Path

import duckdb


def write_queries(suite: str) -> None:
    for number, text in duckdb.sql(f"FROM {suite}_queries()").fetchall():
        Path(f"q{number:02}.sql").write_text(text)


def calls(suite: str, scale: float) -> list[str]:
    if suite == "tpcds":
        return [f"dsdgen(sf = {scale})"]
    # Generating in steps into a file keeps memory flat at any scale.
    steps = max(1, round(scale))
    return [
        f"dbgen(sf = {scale}, children = {steps}, step = {n})" for n in range(steps)
    ]


def write_tables(suite: str, scale: float) -> None:
    scratch = Path("scratch.duckdb")
    with duckdb.connect(str(scratch), config={"memory_limit": "4GB"}) as con:
        con.execute("SET enable_progress_bar = false")
        for call in calls(suite, scale):
            con.execute(f"CALL {call}")
        for (table,) in con.execute("SHOW TABLES").fetchall():
            con.execute(f"COPY {table} TO '{table}.parquet'")
    scratch.unlink()


if __name__ == "__main__":
    if sys.argv[2] == "queries":
        write_queries(sys.argv[1])
    else:
        write_tables(sys.argv[1], float(sys.argv[2]))
