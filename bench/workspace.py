"""Where the benchmarks keep their data and tools: all under build/."""

import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
DATA = BUILD / "data"


def tools() -> Path:
    """The folder of programs from bench/environment.yml, installed if need be."""
    prefix = BUILD / "bench-env"
    subprocess.run(
        [ROOT / "scripts/environment.sh", prefix, ROOT / "bench/environment.yml"],
        check=True,
    )
    return prefix / "bin"


def cached(folder: Path, fill: Callable[[Path], object]) -> Path:
    """`folder`, which `fill` fills on first use. It appears whole or not at all."""
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        fill(partial)
        partial.rename(folder)
    return folder


def quoted(value: object) -> str:
    """`value` as a string in SQL."""
    return "'" + str(value).replace("'", "''") + "'"
