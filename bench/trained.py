"""The models that bench.models times, trained on synthetic data and exported."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxmltools
from lightgbm import LGBMClassifier, LGBMRegressor
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier, XGBRegressor

from bench.workspace import DATA, cached


@dataclass(frozen=True)
class Case:
    name: str
    estimator: Callable[[], Any]
    features: int = 16
    # None for a regression.
    classes: int | None = 2
    training_rows: int = 20_000
    rows: int = 1_000_000


def logistic() -> Any:
    return make_pipeline(StandardScaler(), LogisticRegression())


def xgboost(trees: int, depth: int) -> Callable[[], Any]:
    return lambda: XGBClassifier(
        n_estimators=trees, max_depth=depth, learning_rate=0.05
    )


def lightgbm(trees: int, leaves: int) -> Callable[[], Any]:
    return lambda: LGBMClassifier(n_estimators=trees, num_leaves=leaves, verbose=-1)


CASES = [
    Case("Scaler, logistic", logistic),
    Case(
        "MLP 64-64",
        lambda: MLPRegressor(hidden_layer_sizes=(64, 64), max_iter=2),
        classes=None,
    ),
    Case("XGBoost, 100 of depth 6", xgboost(100, 6)),
    Case("LightGBM, 100 of 31 leaves", lightgbm(100, 31)),
    Case(
        "Forest, 100 of depth 14",
        lambda: RandomForestClassifier(100, max_depth=14, n_jobs=2),
        rows=200_000,
    ),
    Case("Scaler, logistic", logistic, features=4),
    Case("Scaler, logistic", logistic, features=100, classes=10),
    Case("Scaler, logistic", logistic, features=500, rows=200_000),
    Case("MLP 16", lambda: MLPClassifier((16,), max_iter=2), features=8, classes=3),
    Case(
        "MLP 512-512",
        lambda: MLPClassifier((512, 512), max_iter=1),
        features=200,
        classes=10,
        training_rows=2_000,
        rows=50_000,
    ),
    Case("XGBoost, 10 of depth 3", xgboost(10, 3), features=4),
    Case("XGBoost, 500 of depth 6", xgboost(500, 6), features=30, rows=100_000),
    Case(
        "XGBoost, 1,000 of depth 4",
        lambda: XGBRegressor(n_estimators=1000, max_depth=4),
        classes=None,
        rows=100_000,
    ),
    Case("XGBoost, 100 of depth 10", xgboost(100, 10), features=50, rows=100_000),
    Case("LightGBM, 250 of 31 leaves", lightgbm(50, 31), classes=5, rows=100_000),
    Case(
        "LightGBM, 100 of 255 leaves",
        lambda: LGBMRegressor(num_leaves=255, verbose=-1),
        classes=None,
        rows=100_000,
    ),
    Case(
        "LightGBM, 100 of 31 leaves",
        lightgbm(100, 31),
        features=500,
        training_rows=3_000,
        rows=100_000,
    ),
    Case(
        "Forest, 50 of depth 8",
        lambda: RandomForestClassifier(50, max_depth=8, n_jobs=2),
        classes=10,
        rows=200_000,
    ),
    Case(
        "Forest, 20 of any depth",
        lambda: RandomForestRegressor(20, max_features=0.3, n_jobs=2),
        classes=None,
        rows=200_000,
    ),
    Case("SVM, RBF kernel", SVC, training_rows=1_000, rows=100_000),
]


def features_of(case: Case, rows: int, seed: int) -> Any:
    return np.random.default_rng(seed).standard_normal(
        (rows, case.features), np.float32
    )


def targets_of(case: Case, x: Any) -> Any:
    """A noisy function of every feature, so that trees grow as far as they may."""
    rng = np.random.default_rng(0)
    hidden = np.tanh(x @ rng.normal(size=(case.features, 8)) / case.features**0.5)
    scores = hidden @ rng.normal(size=(8, case.classes or 1))
    scores += rng.normal(scale=0.7, size=scores.shape)
    return scores.argmax(axis=1) if case.classes else scores[:, 0]


def export(estimator: Any, x: Any) -> Any:
    """Without a ZipMap, which would only slow ONNX Runtime down."""
    types = [("X", FloatTensorType([None, x.shape[1]]))]
    if isinstance(estimator, XGBClassifier | XGBRegressor):
        return onnxmltools.convert_xgboost(estimator, initial_types=types)
    if isinstance(estimator, LGBMClassifier | LGBMRegressor):
        return onnxmltools.convert_lightgbm(
            estimator, initial_types=types, zipmap=False
        )
    options = {"zipmap": False} if hasattr(estimator, "classes_") else None
    return to_onnx(estimator, x[:1], options=options)


def model_file(case: Case) -> Path:
    """Trains the model on first use."""

    def train(folder: Path) -> None:
        x = features_of(case, case.training_rows, seed=1)
        with warnings.catch_warnings(action="ignore"):
            model = export(case.estimator().fit(x, targets_of(case, x)), x)
        (folder / "model.onnx").write_bytes(model.SerializeToString())

    words = "".join(c if c.isalnum() else " " for c in case.name).lower().split()
    name = "-".join([*words, str(case.features), str(case.classes or 1)])
    return cached(DATA / "models" / name, train) / "model.onnx"
