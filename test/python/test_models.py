"""Models that scikit-learn, XGBoost and LightGBM export, beside ONNX Runtime."""

import lightgbm
import numpy as np
import onnx
import onnxmltools
import onnxruntime
import pandas as pd
import pyarrow as pa
import pytest
import xgboost
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn import (
    decomposition,
    ensemble,
    feature_selection,
    linear_model,
    naive_bayes,
    neural_network,
    preprocessing,
    svm,
    tree,
)
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

import plait

pytestmark = pytest.mark.filterwarnings("ignore")

RNG = np.random.default_rng(6)
X = RNG.normal(size=(1500, 5)).astype(np.float32)
X[:, 4] = RNG.integers(0, 8, len(X))
GAPS = np.where(RNG.random(X.shape) < 0.1, np.nan, X)
NUMBERS = X[:, 0] * X[:, 1] + X[:, 2] + X[:, 4] % 3 + RNG.normal(size=len(X))
TWO = (NUMBERS > 1).astype(int)
THREE = np.digitize(NUMBERS, [0, 2])
NAMES = np.array(["low", "a rather long name", "high"])[THREE]
# Not a multiple of any number of lanes.
ROWS = 203


def export(estimator, x, y, **fit):
    estimator.fit(x, y, **fit)
    types = [("X", FloatTensorType([None, x.shape[1]]))]
    if isinstance(estimator, xgboost.XGBModel):
        return onnxmltools.convert_xgboost(estimator, initial_types=types)
    if isinstance(estimator, lightgbm.LGBMModel):
        return onnxmltools.convert_lightgbm(estimator, initial_types=types)
    return to_onnx(estimator, x[:1])


def peer(model, feeds):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(
        None, feeds
    )


def as_rows(output):
    if isinstance(output, list) and isinstance(output[0], dict):
        output = [list(row.values()) for row in output]
    return np.array(output).reshape(len(output), -1)


def assert_same(ours, theirs):
    ours, theirs = as_rows(ours), as_rows(theirs)
    if theirs.dtype.kind == "f":
        np.testing.assert_allclose(ours, theirs, rtol=2e-4, atol=2e-5)
    else:
        assert ours.tolist() == theirs.tolist()


@pytest.fixture
def create(con, tmp_path):
    def created(model):
        onnx.save(model, tmp_path / "m.onnx")
        con.sql(f"CREATE OR REPLACE FUNCTION m FROM '{tmp_path}/m.onnx'")

    return created


@pytest.fixture
def check(con, create):
    """Scores `table` in SQL, and the same values as `feeds` through load_model."""

    def checked(model, feeds, table):
        expected = peer(model, feeds)
        loaded = plait.load_model(model.SerializeToString()).run(feeds)
        for ours, theirs in zip(loaded, expected, strict=True):
            assert type(ours) is type(theirs)
            if isinstance(theirs, list):
                assert list(ours[0]) == list(theirs[0])
            else:
                assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
            assert_same(ours, theirs)

        create(model)
        con.register("t", table)
        results = [row for (row,) in con.sql("SELECT m(*) FROM t").fetchall()]
        for output, theirs in zip(model.graph.output, expected, strict=True):
            several = len(expected) > 1
            assert_same([r[output.name] if several else r for r in results], theirs)

    return checked


def columns_of(x):
    """Every other NaN is a NULL."""
    hidden = np.isnan(x) & (np.arange(len(x)) % 2 == 0)[:, None]
    return pa.table(
        {f"x{i}": pa.array(x[:, i], mask=hidden[:, i]) for i in range(x.shape[1])}
    )


def on_thresholds(model):
    """Rows whose values lie on the trees' thresholds, beside them, or are missing."""
    (node,) = (n for n in model.graph.node if n.op_type.startswith("TreeEnsemble"))
    found = {a.name: onnx.helper.get_attribute_value(a) for a in node.attribute}
    values = np.array(found["nodes_values"], np.float32)
    rng = np.random.default_rng(1)
    x = GAPS[: 3 * ROWS].copy()
    for feature in range(x.shape[1]):
        own = values[np.array(found["nodes_featureids"]) == feature]
        choices = [own, np.nextafter(own, np.inf), np.nextafter(own, -np.inf)]
        choices.append(np.float32([np.inf, -np.inf, -0.0, np.nan]))
        x[ROWS:, feature] = rng.choice(np.concatenate(choices), 2 * ROWS)
    return x


def light(kind, **options):
    return kind(n_estimators=8, verbose=-1, n_jobs=1, **options)


TREES = {
    "tree": (tree.DecisionTreeClassifier(), X, NAMES),
    "forest": (ensemble.RandomForestClassifier(5, max_depth=6), GAPS, TWO),
    "deep forest": (ensemble.ExtraTreesClassifier(3), X, THREE),
    "two targets": (ensemble.RandomForestRegressor(3), X, X[:, :2]),
    "boosted": (ensemble.GradientBoostingClassifier(n_estimators=8), X, TWO),
    "boosted classes": (ensemble.GradientBoostingClassifier(n_estimators=4), X, NAMES),
    "histograms": (ensemble.HistGradientBoostingRegressor(max_iter=8), GAPS, NUMBERS),
    "xgboost": (xgboost.XGBClassifier(n_estimators=8, n_jobs=1), GAPS, TWO),
    "xgboost classes": (xgboost.XGBClassifier(n_estimators=4, n_jobs=1), GAPS, THREE),
    "xgboost numbers": (xgboost.XGBRegressor(n_estimators=8, n_jobs=1), GAPS, NUMBERS),
    "lightgbm": (light(lightgbm.LGBMClassifier), GAPS, TWO),
    "lightgbm classes": (light(lightgbm.LGBMClassifier), X, THREE),
    "lightgbm leaves": (
        light(lightgbm.LGBMRegressor, num_leaves=200, min_child_samples=2),
        GAPS,
        NUMBERS,
    ),
    "lightgbm categories": (
        light(lightgbm.LGBMRegressor, min_data_per_group=5, categorical_column=[4]),
        GAPS,
        NUMBERS,
    ),
}


@pytest.mark.parametrize("name", TREES)
def test_trees(check, name):
    estimator, x, y = TREES[name]
    model = export(estimator.set_params(random_state=0), x, y)
    x = on_thresholds(model)
    check(model, {"X": x}, columns_of(x))


def scaled(*steps):
    return make_pipeline(preprocessing.StandardScaler(), *steps)


OTHERS = {
    "logistic": (scaled(linear_model.LogisticRegression()), TWO),
    "softmax": (scaled(linear_model.LogisticRegression()), NAMES),
    "ridge": (make_pipeline(decomposition.PCA(3), linear_model.Ridge()), X[:, :2]),
    "linear svm": (svm.LinearSVC(), TWO),
    "svm": (svm.SVC(), TWO),
    "svm votes": (svm.SVC(kernel="poly", coef0=0.5), NAMES),
    "svm probabilities": (svm.SVC(probability=True, random_state=0), THREE),
    "svm probability": (
        svm.SVC(kernel="linear", probability=True, random_state=0),
        TWO,
    ),
    "svm numbers": (svm.SVR(kernel="sigmoid", gamma=0.01), NUMBERS),
    "bayes": (naive_bayes.GaussianNB(), THREE),
    "mlp": (neural_network.MLPClassifier((20, 7), max_iter=20, random_state=0), NAMES),
    "mlp numbers": (
        neural_network.MLPRegressor(
            hidden_layer_sizes=9, activation="tanh", max_iter=5, random_state=0
        ),
        NUMBERS,
    ),
    "features": (
        make_pipeline(
            feature_selection.SelectKBest(k=3),
            preprocessing.Normalizer(),
            preprocessing.Binarizer(threshold=0.2),
        ),
        TWO,
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_estimators(check, name):
    estimator, y = OTHERS[name]
    x = X[-ROWS:]
    check(export(estimator, X[:300], y[:300]), {"X": x}, columns_of(x))


def test_doubles(check):
    x = X.astype(float) + 1e-12
    model = export(scaled(neural_network.MLPRegressor(max_iter=2)), x, NUMBERS)
    check(model, {"X": x[:ROWS]}, columns_of(x[:ROWS]))


CUSTOMERS = pd.DataFrame(
    {
        "age": GAPS[:, 0],
        "plan": NAMES,
        "visits": X[:, 4].astype(np.int64),
        "spend": X[:, 1],
        "note": X[:, 2],
    }
)


def churn(estimator):
    columns = ColumnTransformer(
        [
            (
                "filled",
                make_pipeline(SimpleImputer(), preprocessing.StandardScaler()),
                ["age"],
            ),
            (
                "hot",
                preprocessing.OneHotEncoder(handle_unknown="ignore"),
                ["plan", "visits"],
            ),
            ("ranked", preprocessing.OrdinalEncoder(), ["plan"]),
            ("kept", "passthrough", ["spend"]),
        ],
        sparse_threshold=0,
    )
    return export(make_pipeline(columns, estimator), CUSTOMERS, TWO)


@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.LogisticRegression(),
        ensemble.GradientBoostingClassifier(n_estimators=8),
    ],
)
def test_columns_of_several_types(check, estimator):
    frame = CUSTOMERS[:ROWS].copy()
    frame.loc[:2, "plan"] = ["unseen", "a rather long game", ""]
    feeds = {name: frame[[name]].to_numpy() for name in frame}
    check(churn(estimator), feeds, frame)


def test_null_gives_null_unless_the_model_has_a_rule(con, create):
    create(churn(linear_model.LogisticRegression()))
    rows = """VALUES (NULL, 'low', 1, 1, 1), (1, NULL, 1, 1, 1), (1, 'low', NULL, 1, 1),
        (1, 'low', 1, NULL, 1), (1, 'low', 1, 1, NULL)"""
    found = con.sql(f"SELECT m(*).output_label IS NULL FROM ({rows})").fetchall()
    assert found == [(False,), (True,), (True,), (True,), (False,)]


@pytest.mark.parametrize(
    "estimator",
    [
        tree.DecisionTreeRegressor(max_depth=3),
        scaled(linear_model.Lasso(0.5)),
        make_pipeline(
            feature_selection.SelectKBest(feature_selection.f_regression, k=1),
            svm.SVR(),
        ),
    ],
)
def test_an_ignored_column_is_not_read(con, create, estimator):
    create(export(estimator, X[:, :3], 4 * X[:, 1]))
    con.register("t", pa.table({"first": [1.0], "second": [0.5], "third": [2.0]}))
    plan = str(con.sql("EXPLAIN SELECT m(*) FROM t").fetchall())
    assert "second" in plan
    assert "first" not in plan
    assert "third" not in plan
    calls = (
        "m(*), m(NULL, second, 1 / 0), m('NaN', 0.5, 'inf'), m([NULL, second, 'NaN'])"
    )
    (results,) = con.sql(f"SELECT {calls} FROM t").fetchall()
    assert results == (pytest.approx(2, abs=1),) * 4
    assert len(set(results)) == 1


def test_arrays_guards_and_joins_agree_with_scalars(con, create):
    model = export(light(lightgbm.LGBMRegressor), GAPS, NUMBERS)
    create(model)
    x = np.tile(GAPS, (4, 1))
    con.register("source", columns_of(x).append_column("k", [np.arange(len(x))]))
    con.sql("CREATE TABLE t AS FROM source")
    (expected,) = peer(model, {"X": x})
    call = "m(t.* EXCLUDE (k))"
    for query, step in {
        "SELECT m([x0, x1, x2, x3, x4]) FROM t": 1,
        "SELECT m(X => [x0, x1, x2, x3, x4]::DOUBLE[5]) FROM t": 1,
        "SELECT m(x0::DOUBLE, x1, x2, x3, x4) FROM t": 1,
        f"SELECT {call} FROM t WHERE k % 3 = 0": 3,
        f"SELECT s FROM (SELECT CASE WHEN k % 2 = 0 THEN {call} END s FROM t) "
        "WHERE s IS NOT NULL": 2,
        f"SELECT {call} FROM t JOIN range(0, 9999, 7) r(k) USING (k) ORDER BY k": 7,
    }.items():
        assert_same(con.sql(query).fetchall(), expected[::step])
