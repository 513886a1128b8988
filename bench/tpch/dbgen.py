"""Writes TPC-H into the working folder: `dbgen.py queries`, or `dbgen.py SCALE`.

It runs under the Python of bench/environment.yml, whose DuckDB has the generator.
"""

import sys
from pathlib import Path

import duckdb


def write_queries() -> None:
    for number, text in duckdb.sql("FROM tpch_queries()").fetchall():
        Path(f"q{number:02}.sql").write_text(text)


def write_tables(scale: float) -> None:
    # Generating in steps into a file keeps memory flat at any scale.
    scratch = Path("scratch.duckdb")
    steps = max(1, round(scale))
    with duckdb.connect(str(scratch), config={"memory_limit": "4GB"}) as con:
        con.execute("SET enable_progress_bar = false")
        for step in range(steps):
            con.execute(f"CALL dbgen(sf = {scale}, children = {steps}, step = {step})")
        for (table,) in con.execute("SHOW TABLES").fetchall():
            con.execute(f"COPY {table} TO '{table}.parquet'")
    scratch.unlink()


if __name__ == "__main__":
    if sys.argv[1] == "queries":
        write_queries()
    else:
        write_tables(float(sys.argv[1]))
