"""TPC-H: its data, its queries, a check of the answers and a benchmark."""
