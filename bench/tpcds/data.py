"""Generates TPC-DS under build/data: `python -m bench.tpcds.data SCALE...`."""

from bench import suite

TPCDS = suite.Suite("tpcds", "TPC-DS", range(1, 100))

if __name__ == "__main__":
    TPCDS.generate_from_command_line(__doc__)
