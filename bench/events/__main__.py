"""Times queries of an event log in Plait and in DuckDB 2.0. SF1 is 1M events."""

import sys

from bench import comparison
from bench.events.data import EVENTS

sys.exit(comparison.main(EVENTS, __doc__, scale=20))
