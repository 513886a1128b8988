name: plait-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  # This build has the TPC-H generator linked in; later ones download it.
  - python-duckdb=1.0.0
  # For npm, which fetches DuckDB 2.0.
  - nodejs
