"""Times a suite in Plait and in DuckDB 2.0, and checks every answer."""

import argparse
import itertools
import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

import plait
from bench import answers, peer, workspace
from bench.suite import POSTGRESQL_RULES, Suite

# At this scale DuckDB's tables sit in a file: as fast, in a fraction of the memory.
SCALE_FOR_FILE = 10


class Work(NamedTuple):
    suite: Suite
    scale: float
    mode: str
    numbers: Sequence[int]
    threads: int = 2
    runs: int = 3

    def definitions(self) -> list[str]:
        return self.suite.definitions(self.scale, self.mode)

    def title(self, caches: str) -> str:
        return f"{self.suite.title} SF{self.scale:g}, {self.mode}, caches {caches}"


class Summary(NamedTuple):
    """Geometric means of the seconds, and the lowest speed-up of a query."""

    theirs: float
    ours: float
    worst: float

    @property
    def speedup(self) -> float:
        return self.theirs / self.ours


class Reference(NamedTuple):
    """DuckDB's answer to a query, and its best time."""

    answer: pa.Table
    seconds: float


class Run(NamedTuple):
    seconds: float
    parts: plait.Timings


class WrongAnswerError(Exception):
    pass


def open_peer(work: Work) -> peer.DuckDB:
    def with_tables(file: Path | None) -> peer.DuckDB:
        database = peer.DuckDB(work.threads, file)
        for statement in work.definitions():
            database.sql(statement)
        return database

    name = work.suite.name

    def fill(folder: Path) -> None:
        with with_tables(folder / f"{name}.duckdb") as database:
            database.sql("CHECKPOINT")

    if work.mode != "loaded" or work.scale != SCALE_FOR_FILE:
        return with_tables(None)
    folder = workspace.DATA / f"{name}-sf{work.scale:g}-duckdb-{peer.VERSION}"
    return peer.DuckDB(work.threads, workspace.cached(folder, fill) / f"{name}.duckdb")


def time_peer(work: Work) -> dict[int, Reference]:
    references = {}
    with open_peer(work) as database:
        for rule in POSTGRESQL_RULES:
            database.sql(rule)
        for number in work.numbers:
            runs = [database.sql(work.suite.query(number)) for _ in range(work.runs)]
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
    print(f"{label:32}{cells}{speedup:10.2f}x", flush=True)


def compare(
    connection: plait.Connection, work: Work, references: dict[int, Reference]
) -> Summary | None:
    """Prints a row per query. Returns a summary, unless a query failed."""
    titles = ["DuckDB", "Plait", "planning", "compiling", "running", "speed-up"]
    print(f"{'ms':32}" + "".join(f"{title:>11}" for title in titles))
    rows = []
    for number, (answer, theirs) in references.items():
        query, label = work.suite.query(number), work.suite.label(number)
        try:
            best = min(time_plait(connection, query, answer) for _ in range(work.runs))
        except (plait.Error, WrongAnswerError) as error:
            print(f"{label:32}FAILED: {error}", flush=True)
            continue
        rows.append([theirs, best.seconds, *best.parts])
        print_row(label, rows[-1], theirs / best.seconds)
    if len(rows) < len(references):
        return None
    # A part that a cache has saved takes no time, which has no logarithm.
    means = [
        statistics.geometric_mean(max(seconds, 1e-6) for seconds in column)
        for column in zip(*rows, strict=True)
    ]
    print_row("geomean", means, means[0] / means[1])
    worst = min(theirs / ours for theirs, ours, *_ in rows)
    return Summary(means[0], means[1], worst)


def benchmark(work: Work, caches: Sequence[str]) -> list[Summary | None]:
    """Prints and sums up a table for each setting of the caches."""
    # One engine at a time has the memory and the cores.
    references = time_peer(work)
    summaries = []
    with plait.connect(threads=work.threads) as connection:
        start = time.perf_counter()
        for statement in work.definitions():
            connection.sql(statement)
        if work.mode == "loaded":
            print(f"\nPlait loads the tables in {time.perf_counter() - start:.1f} s")
        for setting in caches:
            print(
                f"\n{work.title(setting)}, {work.threads} threads, best of {work.runs}"
            )
            for cache in ("code_cache", "file_cache"):
                connection.sql(f"SET {cache} = {setting == 'on'}")
            summaries.append(compare(connection, work, references))
    return summaries


def main(suite: Suite, description: str | None, scale: float) -> int:
    parser = argparse.ArgumentParser(f"bench.{suite.name}", description=description)
    suite.add_selection(parser, scale)
    both = ["off", "on"]
    parser.add_argument("--caches", choices=both, nargs="+", default=both)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    summaries: dict[str, Summary | None] = {}
    for size, mode in itertools.product(options.scale, options.mode):
        work = Work(suite, size, mode, options.queries, options.threads, options.runs)
        titles = map(work.title, options.caches)
        summaries.update(zip(titles, benchmark(work, options.caches), strict=True))
    print(f"\nDuckDB {peer.VERSION}'s time over Plait's, geometric mean")
    for title, summary in summaries.items():
        figures = (
            summary and f"{summary.speedup:.2f}x, worst query {summary.worst:.2f}x"
        )
        print(f"{title:40}{figures or 'FAILED'}")
    return 0 if all(summaries.values()) else 1
