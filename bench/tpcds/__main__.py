"""Times TPC-DS in Plait and in DuckDB 2.0, and checks every answer."""

import sys

from bench import comparison
from bench.tpcds.data import TPCDS

sys.exit(comparison.main(TPCDS, __doc__, scale=1))
