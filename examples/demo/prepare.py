"""Writes NOAA's daily Seattle weather, from vega_datasets, as Parquet."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from vega_datasets import local_data

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
days = local_data.seattle_weather()
days["date"] = days["date"].dt.date
pq.write_table(pa.Table.from_pandas(days), folder / "seattle-weather.parquet")
