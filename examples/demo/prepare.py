"""Writes NOAA's daily Seattle weather, from vega_datasets, as Parquet, and trains a
model that tells wet days by their temperatures and wind."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from skl2onnx import to_onnx
from sklearn.ensemble import GradientBoostingClassifier
from vega_datasets import local_data

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
days = local_data.seattle_weather()
days["date"] = days["date"].dt.date
pq.write_table(pa.Table.from_pandas(days), folder / "seattle-weather.parquet")

early = days[days["date"].map(lambda date: date.year < 2015)]
features = early[["temp_max", "temp_min", "wind"]].to_numpy("float32")
trees = GradientBoostingClassifier(random_state=0)
trees.fit(features, (early["precipitation"] > 0).astype(int))
model = to_onnx(trees, features[:1], options={"zipmap": False})
(folder / "wet.onnx").write_bytes(model.SerializeToString())
