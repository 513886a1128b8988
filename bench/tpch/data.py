"""Generates TPC-H under build/data: `python -m bench.tpch.data SCALE...`."""

from bench import suite

MODES = suite.MODES
QUERY_NUMBERS = range(1, 23)
TPCH = suite.Suite("tpch", "TPC-H", QUERY_NUMBERS)

tables = TPCH.tables
definitions = TPCH.definitions
query = TPCH.query
add_selection = TPCH.add_selection

if __name__ == "__main__":
    TPCH.generate_from_command_line(__doc__)
