"""Benchmarks that run Plait beside its peers."""
