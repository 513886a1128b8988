"""The log's tables, generated under build/data on first use, and its queries."""

from pathlib import Path

import duckdb

from bench import suite

HERE = Path(__file__).parent
EVENTS_PER_SCALE = 1_000_000


def _read_queries(file: str) -> list[tuple[str, str]]:
    """Each query of the file, after the comment that names it."""
    lines = (HERE / file).read_text().splitlines()
    names = [line.removeprefix("-- ") for line in lines[::2]]
    return list(zip(names, lines[1::2], strict=True))


_USUAL = _read_queries("usual.sql")
_QUERIES = _USUAL + _read_queries("varied.sql")
USUAL = range(1, len(_USUAL) + 1)
VARIED = range(USUAL.stop, len(_QUERIES) + 1)


class EventLog(suite.Suite):
    def generate(self, folder: Path, argument: str) -> None:
        with duckdb.connect() as con:
            size = round(float(argument) * EVENTS_PER_SCALE)
            con.execute(f"SET enable_progress_bar = false; SET VARIABLE size = {size}")
            con.execute((HERE / "tables.sql").read_text())
            for table in ("users", "events"):
                con.table(table).write_parquet(str(folder / f"{table}.parquet"))

    def query(self, number: int) -> str:
        return _QUERIES[number - 1][1]

    def label(self, number: int) -> str:
        return f"{number} {_QUERIES[number - 1][0]}"


EVENTS = EventLog("events", "Event log", range(1, VARIED.stop))
