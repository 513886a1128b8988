"""Times each feature of SQL in Plait and in DuckDB 2.0, and checks every answer."""

import argparse
import re
import sys
import time
from typing import NamedTuple

import pyarrow as pa

import plait
from bench import answers, peer
from bench.feature_cases import CASES, PEER_SETTINGS, Case, definitions


class Run(NamedTuple):
    answer: pa.Table
    seconds: float
    compiling: float = 0


class Plait:
    def __init__(self, threads: int) -> None:
        self._connection = plait.connect(threads=threads)
        self._connection.sql("SET code_cache = false")

    def run(self, statement: str) -> Run:
        start = time.perf_counter()
        result = self._connection.sql(statement)
        answer = result.arrow() if result.columns else pa.table({})
        seconds = time.perf_counter() - start
        compiling = result.timings.compiling
        return Run(answer, seconds - compiling, compiling)


class Peer:
    def __init__(self, database: peer.DuckDB) -> None:
        self._database = database
        for setting in PEER_SETTINGS:
            database.sql(setting)

    def run(self, statement: str) -> Run:
        return Run(*self._database.sql(statement))


def measure(engine: Plait | Peer, case: Case, runs: int, patience: float) -> Run:
    """The best run, with the answer of the case's check if it has one."""
    results = []
    for _ in range(runs):
        for statement in case.before:
            engine.run(statement)
        result = engine.run(case.timed)
        if case.check:
            result = result._replace(answer=engine.run(case.check).answer)
        results.append(result)
        if result.seconds > patience:
            break
    return min(results, key=lambda result: result.seconds)


def compare(rows: int, cases: dict[str, Case], options: argparse.Namespace) -> bool:
    """Prints a table, and returns whether all answers were right."""
    print(f"\n{rows:,} rows, in milliseconds\n")
    print("| Feature | Plait | Compiling | DuckDB | Ratio |\n|---|--:|--:|--:|--:|")
    right = True
    with peer.DuckDB(options.threads) as database:
        engines = Plait(options.threads), Peer(database)
        for engine in engines:
            for statement in definitions(rows):
                engine.run(statement)
        for name, general in cases.items():
            case = general._replace(timed=general.timed.replace("$rows", str(rows)))
            try:
                ours, theirs = (
                    measure(engine, case, options.runs, options.patience)
                    for engine in engines
                )
                fault = answers.difference("", ours.answer, theirs.answer)
            except (plait.Error, RuntimeError) as error:
                engine_name = "Plait" if isinstance(error, plait.Error) else "DuckDB"
                fault = f"{engine_name}: {str(error).splitlines()[0]}"
            if fault:
                right = False
                print(f"| {name} | failed: {fault} | | | |", flush=True)
                continue
            times = ours.seconds, ours.compiling, theirs.seconds
            cells = " | ".join(f"{seconds * 1e3:.1f}" for seconds in times)
            ratio = ours.seconds / theirs.seconds
            print(f"| {name} | {cells} | {ratio:.2f} |", flush=True)
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 10_000_000])
    parser.add_argument("--only", default="", help="a pattern for features' names")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--patience", type=float, default=1, help="seconds past which one run will do"
    )
    options = parser.parse_args()
    cases = {
        name: case for name, case in CASES.items() if re.search(options.only, name)
    }
    verdicts = [compare(rows, cases, options) for rows in options.rows]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
