"""Runs sqllogictest files against Plait. test/README.md gives the format."""

import argparse
import hashlib
import itertools
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import plait

ENGINE = "plait"
THREAD_COUNTS = (1, 2)
HASHED = re.compile(r"\d+ values hashing to [0-9a-f]{32}")


class RecordError(Exception):
    """A record is malformed, or does not hold."""


@dataclass
class Record:
    line: int
    header: list[str]
    sql: str
    expected: list[str]


def parse(text: str) -> Iterator[Record]:
    """The records that apply to this engine."""
    numbered = enumerate(text.replace("\r\n", "\n").split("\n"), 1)
    for blank, group in itertools.groupby(
        numbered, lambda item: not item[1].strip(" ")
    ):
        if blank:
            continue
        numbers, lines = zip(*group, strict=True)
        divider = lines.index("----") if "----" in lines else len(lines)
        head = [i for i in range(divider) if not lines[i].startswith("#")]
        applies = True
        while head and lines[head[0]].startswith(("skipif ", "onlyif ")):
            condition, engine, *_ = lines[head.pop(0)].split()
            applies &= (engine == ENGINE) == (condition == "onlyif")
        if head and applies:
            yield Record(
                line=numbers[head[0]],
                header=lines[head[0]].partition("#")[0].split(),
                sql="\n".join(lines[i] for i in head[1:]),
                expected=list(lines[divider + 1 :]),
            )


def render(letter: str, text: str | None) -> str:
    """A value, given as its cast to TEXT, as a column of that letter prints it."""
    if text is None:
        return "NULL"
    if letter == "T":
        return re.sub(r"[\x00-\x1f\x7f]", "@", text) or "(empty)"
    number = {"true": "1", "false": "0"}.get(text, text)
    try:
        return str(int(Decimal(number))) if letter == "I" else f"{float(number):.3f}"
    except (ArithmeticError, ValueError):
        raise RecordError(f"a column marked {letter} holds {text!r}") from None


def hashed(values: list[str]) -> str:
    digest = hashlib.md5("".join(f"{value}\n" for value in values).encode())
    return f"{len(values)} values hashing to {digest.hexdigest()}"


class Run:
    """One pass over a file."""

    def __init__(self, threads: int, folder: Path, scratch: str) -> None:
        self.connection = plait.connect(threads=threads)
        self.folders = {"__DIR__": str(folder), "__TMP__": scratch}
        self.labels: dict[str, str] = {}

    def check(self, record: Record) -> None:
        match record.header:
            case ["statement", "ok"] if not record.expected:
                self.execute(record)
            case ["statement" | "query", "error"]:
                self.check_error(record)
            case ["query", letters, *options] if re.fullmatch("[TIR]+", letters):
                self.check_query(record, letters, *options[:2])
            case ["hash-threshold", _] if not record.sql:
                pass  # It tells writers of files when to hash; readers can see.
            case _:
                raise RecordError(f"malformed record: {' '.join(record.header)}")

    def execute(self, record: Record) -> plait.Result:
        sql = record.sql
        for name, folder in self.folders.items():
            sql = sql.replace(name, folder.replace("'", "''"))
        return self.connection.sql(sql)

    def check_error(self, record: Record) -> None:
        try:
            self.execute(record)
        except plait.Error as error:
            # Leave out the quoted source line, where the words might occur too.
            message = re.sub(r"\n.*\n *\^$", "", str(error))
            for part in record.expected:
                if part not in message:
                    raise RecordError(f"expected {part!r} in: {error}") from None
        else:
            raise RecordError("expected an error, but it succeeded")

    def check_query(
        self, record: Record, letters: str, order: str = "nosort", label: str = ""
    ) -> None:
        if order not in ("nosort", "rowsort", "valuesort"):
            raise RecordError(f"unknown sort mode {order}")
        result = self.execute(record)
        if len(result.columns) != len(letters):
            raise RecordError(f"got {len(result.columns)} columns for {letters}")
        rows = [list(map(render, letters, row)) for row in result.fetchall(text=True)]
        if order == "rowsort":
            rows.sort()
        values = [value for row in rows for value in row]
        if order == "valuesort":
            values.sort()

        digest = hashed(values)
        repeats = label in self.labels
        if label and self.labels.setdefault(label, digest) != digest:
            raise RecordError(f"differs from the earlier query labelled {label}")
        if repeats and not record.expected:
            return
        expected = [value for line in record.expected for value in line.split("\t")]
        if len(expected) == 1 and HASHED.fullmatch(expected[0]):
            values = [digest]
        if values != expected:
            got = ["\t".join(row) for row in rows] if values != [digest] else values
            report = ["expected:", *record.expected[:40], "got:", *got[:40]]
            raise RecordError("\n".join(report))


def run_file(path: Path, threads: int) -> tuple[int, list[str]]:
    """How many records hold, and a report of each that does not."""
    passed = 0
    failures = []
    with tempfile.TemporaryDirectory() as scratch:
        run = Run(threads, path.resolve().parent, scratch)
        for record in parse(path.read_bytes().decode()):
            if record.header == ["halt"]:
                break
            try:
                run.check(record)
                passed += 1
            except (RecordError, plait.Error) as error:
                place = f"{path}:{record.line}: with threads = {threads}:"
                failures.append(f"{place}\n{record.sql}\n{error}\n")
    if not passed and not failures:
        failures.append(f"{path}: no records")
    return passed, failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, action="append", help="default: 1, 2")
    arguments = parser.parse_args()
    total_passed = total_failed = 0
    for path in arguments.files:
        for threads in arguments.threads or THREAD_COUNTS:
            passed, failures = run_file(path, threads)
            for failure in failures:
                print(failure, flush=True)
            total_passed += passed
            total_failed += len(failures)
    print(f"{total_passed} passed, {total_failed} failed")
    return 1 if total_failed else 0


if __name__ == "__main__":
    sys.exit(main())
