"""Generates TPC-H under build/data: `python -m bench.tpch.data SCALE...`."""

import argparse
import subprocess
import sys
from pathlib import Path

from bench import workspace

QUERY_NUMBERS = range(1, 23)
# How the engines get at the tables: as what each mode creates them.
MODES = {"loaded": "TABLE", "parquet": "VIEW"}


def _generated(name: str, argument: str) -> Path:
    def fill(folder: Path) -> None:
        python = workspace.tools() / "python"
        print(f"Generating {name}", file=sys.stderr)
        script = Path(__file__).with_name("dbgen.py")
        subprocess.run([python, "-I", script, argument], cwd=folder, check=True)

    return workspace.cached(workspace.DATA / name, fill)


def tables(scale: float) -> dict[str, Path]:
    """Each table's Parquet file."""
    folder = _generated(f"tpch-sf{scale:g}", str(scale))
    return {path.stem: path for path in sorted(folder.glob("*.parquet"))}


def definitions(scale: float, mode: str) -> list[str]:
    """The statements that give an engine the tables."""
    return [
        f"CREATE {MODES[mode]} {name} AS SELECT * FROM {workspace.quoted(path)}"
        for name, path in tables(scale).items()
    ]


def add_selection(parser: argparse.ArgumentParser, scale: float) -> None:
    """The options that choose what to run."""
    parser.add_argument("--scale", type=float, nargs="+", default=[scale])
    parser.add_argument("--mode", choices=MODES, nargs="+", default=list(MODES))
    parser.add_argument(
        "--queries",
        type=int,
        nargs="+",
        choices=QUERY_NUMBERS,
        default=QUERY_NUMBERS,
        metavar="N",
    )


def query(number: int) -> str:
    """A query with the specification's validation constants."""
    return (_generated("tpch-queries", "queries") / f"q{number:02}.sql").read_text()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", type=float, nargs="+")
    for scale in parser.parse_args().scale:
        tables(scale)
    query(QUERY_NUMBERS[0])


if __name__ == "__main__":
    main()
