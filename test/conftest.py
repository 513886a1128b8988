"""Lets pytest run the sqllogictest files below test/sql."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

import sqllogictest

os.environ["PLAIT_VERIFY_IR"] = "1"
SQL_TESTS = Path(__file__).parent / "sql"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--suites", type=Path, help="outside test data for test/suites")


def pytest_collect_file(
    file_path: Path, parent: pytest.Collector
) -> pytest.File | None:
    if file_path.suffix == ".test" and file_path.is_relative_to(SQL_TESTS):
        return SqlFile.from_parent(parent, path=file_path)
    return None


class SqlFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        for threads in sqllogictest.THREAD_COUNTS:

            def run(threads: int = threads) -> None:
                _, failures = sqllogictest.run_file(self.path, threads)
                if failures:
                    pytest.fail("\n".join(failures), pytrace=False)

            yield pytest.Function.from_parent(
                self, name=f"threads={threads}", callobj=run
            )
