"""TPC-DS: its data, and a check of the answers."""
