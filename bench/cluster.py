"""Times TPC-H on one and on two Dask workers of one thread each."""

import argparse
import statistics
import sys
import time
from typing import Any, NamedTuple

import distributed
import pyarrow as pa

import plait
from bench import answers
from bench.tpch import data

# These filter and aggregate lineitem, with at most one join.
SCAN_HEAVY = [1, 6, 14, 19]
RUNS = 3


class Timing(NamedTuple):
    seconds: float
    # The CPU time of the busiest worker, which other programs disturb less.
    busiest: float
    answer: pa.Table


def time_once(con: plait.Connection, client: Any, query: str) -> Timing:
    def clocks() -> dict[str, float]:
        return dict(client.run(time.process_time)) if client else {}

    before = clocks()
    start = time.perf_counter()
    answer = con.sql(query).arrow()
    seconds = time.perf_counter() - start
    used = [clock - before[worker] for worker, clock in clocks().items()]
    return Timing(seconds, max(used, default=0), answer)


def best_of(con: plait.Connection, client: Any, query: str, runs: int) -> Timing:
    seconds, busiest, tables = zip(
        *(time_once(con, client, query) for _ in range(runs)), strict=True
    )
    return Timing(min(seconds), min(busiest), tables[-1])


def measure(client: Any, options: argparse.Namespace) -> list[Timing]:
    with plait.connect(threads=1, cluster=client) as con:
        con.sql("SET file_cache = false")
        for statement in data.definitions(options.scale, "parquet"):
            con.sql(statement)
        queries = map(data.query, options.queries)
        return [best_of(con, client, query, options.runs) for query in queries]


def measure_workers(count: int, options: argparse.Namespace) -> list[Timing]:
    dask: Any = distributed
    with (
        dask.LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        dask.Client(cluster) as client,
    ):
        return measure(client, options)


def main() -> int:
    parser = argparse.ArgumentParser("bench.cluster", description=__doc__)
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument(
        "--queries", type=int, nargs="+", choices=data.QUERY_NUMBERS, default=SCAN_HEAVY
    )
    options = parser.parse_args()
    columns = [measure(None, options), *(measure_workers(n, options) for n in (1, 2))]

    print(f"| SF{options.scale:g} | No cluster, s | One worker, s ", end="")
    print("| Two workers, s | Gain | Gain in the busiest worker's CPU time |")
    print("|---|--:|--:|--:|--:|--:|")
    gains, faults = [], []
    for number, local, one, two in zip(options.queries, *columns, strict=True):
        gains.append(one.seconds / two.seconds)
        print(
            f"| Q{number} | {local.seconds:.2f} | {one.seconds:.2f} "
            f"| {two.seconds:.2f} | {gains[-1]:.2f}x "
            f"| {one.busiest / two.busiest:.2f}x |"
        )
        for run in one, two:
            if found := answers.difference(
                data.query(number), run.answer, local.answer
            ):
                faults.append(f"Q{number}: {found}")
    print(f"| Geometric mean | | | | {statistics.geometric_mean(gains):.2f}x | |")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
