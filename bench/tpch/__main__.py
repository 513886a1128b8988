"""Times TPC-H in Plait and in DuckDB 2.0, and checks every answer."""

import sys

from bench import comparison
from bench.tpch.data import TPCH

sys.exit(comparison.main(TPCH, __doc__, scale=1))
