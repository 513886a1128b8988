"""Times TPC-H in Plait and in DuckDB 2.0, and checks every answer."""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

import plait
from bench import answers, peer, workspace
from bench.tpch import data

# From here on DuckDB's tables sit in a file: as fast, in a fraction of the memory.
SCALE_FOR_FILE = 10


class Reference(NamedTuple):
    """DuckDB's answer to a query, and its best time."""

    answer: pa.Table
    seconds: float


class Run(NamedTuple):
    seconds: float
    parts: plait.Timings


class WrongAnswerError(Exception):
    pass


def open_peer(scale: float, mode: str, threads: int) -> peer.DuckDB:
    def with_tables(file: Path | None) -> peer.DuckDB:
        database = peer.DuckDB(threads, file)
        for statement in data.definitions(scale, mode):
            database.sql(statement)
        return database

    def fill(folder: Path) -> None:
        with with_tables(folder / "tpch.duckdb") as database:
            database.sql("CHECKPOINT")

    if mode != "loaded" or scale < SCALE_FOR_FILE:
        return with_tables(None)
    folder = workspace.DATA / f"tpch-sf{scale:g}-duckdb-{peer.VERSION}"
    return peer.DuckDB(threads, workspace.cached(folder, fill) / "tpch.duckdb")


def time_peer(
    scale: float, mode: str, options: argparse.Namespace
) -> dict[int, Reference]:
    references = {}
    with open_peer(scale, mode, options.threads) as database:
        for number in options.queries:
            runs = [database.sql(data.query(number)) for _ in range(options.runs)]
            references[number] = Reference(*min(runs, key=lambda run: run[1]))
    return references


def time_plait(connection: plait.Connection, query: str, expected: pa.Table) -> Run:
    start = time.perf_counter()
    result = connection.sql(query)
    answer = result.arrow()
    seconds = time.perf_counter() - start
    if difference := answers.difference(query, answer, expected):
        raise WrongAnswerError(f"wrong answer: {difference}")
    return Run(seconds, result.timings)


def print_row(label: str, seconds: list[float], speedup: float) -> None:
    cells = "".join(f"{value * 1000:11.1f}" for value in seconds)
    print(f"{label:8}{cells}{speedup:10.2f}x", flush=True)


def compare(
    connection: plait.Connection, references: dict[int, Reference], runs: int
) -> str | None:
    """Prints a row per query. Returns a summary, unless a query failed."""
    titles = ["DuckDB", "Plait", "planning", "compiling", "running", "speed-up"]
    print(f"{'ms':8}" + "".join(f"{title:>11}" for title in titles))
    rows = []
    for number, (answer, theirs) in references.items():
        query = data.query(number)
        try:
            best = min(time_plait(connection, query, answer) for _ in range(runs))
        except (plait.Error, WrongAnswerError) as error:
            print(f"Q{number:<7}FAILED: {error}", flush=True)
            continue
        rows.append([theirs, best.seconds, *best.parts])
        print_row(f"Q{number}", rows[-1], theirs / best.seconds)
    if len(rows) < len(references):
        return None
    # A part that a cache has saved takes no time, which has no logarithm.
    means = [
        statistics.geometric_mean(max(seconds, 1e-6) for seconds in column)
        for column in zip(*rows, strict=True)
    ]
    print_row("geomean", means, means[0] / means[1])
    worst = min(theirs / ours for theirs, ours, *_ in rows)
    return f"{means[0] / means[1]:.2f}x, worst query {worst:.2f}x"


def benchmark(
    scale: float, mode: str, options: argparse.Namespace
) -> Iterator[tuple[str, str | None]]:
    """The title and the summary of each table that it prints."""
    # One engine at a time has the memory and the cores.
    references = time_peer(scale, mode, options)
    with plait.connect(threads=options.threads) as connection:
        start = time.perf_counter()
        for statement in data.definitions(scale, mode):
            connection.sql(statement)
        if mode == "loaded":
            print(f"\nPlait loads SF{scale:g} in {time.perf_counter() - start:.1f} s")
        for caches in options.caches:
            title = f"TPC-H SF{scale:g}, {mode}, caches {caches}"
            print(f"\n{title}, threads = {options.threads}, best of {options.runs}")
            for cache in ("code_cache", "file_cache"):
                connection.sql(f"SET {cache} = {caches == 'on'}")
            yield title, compare(connection, references, options.runs)


def main() -> int:
    parser = argparse.ArgumentParser("bench.tpch", description=__doc__)
    data.add_selection(parser, scale=1)
    both = ["off", "on"]
    parser.add_argument("--caches", choices=both, nargs="+", default=both)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    summaries = {
        title: summary
        for scale in options.scale
        for mode in options.mode
        for title, summary in benchmark(scale, mode, options)
    }
    print(f"\nDuckDB {peer.VERSION}'s time over Plait's, geometric mean")
    for title, summary in summaries.items():
        print(f"{title:36}{summary or 'FAILED'}")
    return 0 if all(summaries.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
