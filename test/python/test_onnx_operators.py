"""Operators agree with ONNX Runtime, and stop with an error where they must."""

import math

import numpy as np
import onnx
import onnxruntime
import pyarrow as pa
import pytest
from onnx_cases import CASES, INT64, case, floats, graph

import plait


def run(example):
    return plait.load_model(example.model()).run(example.inputs)


def peer(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options)


@pytest.mark.parametrize("example", CASES, ids=str)
def test_operator_agrees_with_onnx_runtime(example):
    expected = peer(example.model()).run(None, example.inputs)
    folded = plait.load_model(example.model(constant=True)).run({})
    for ours, theirs in zip(run(example) + folded, expected * 2, strict=True):
        if theirs.dtype.kind == "f":
            np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5, strict=True)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


def as_function(example):
    """A model of one flat row, which stands for the first input of the example."""
    model = onnx.load_from_string(example.model(constant=True))
    first = model.graph.initializer.pop(0)
    size, shape = math.prod(first.dims), ", ".join(map(str, first.dims))
    whole = graph(f"""g (float[1, {size}] row) => (float[1, K] flat) {{
        shape = Constant<value = int64[{len(first.dims)}] {{{shape}}}>()
        a = Reshape(row, shape)
        numbers = Cast<to = 1>(y0)  flat = Flatten<axis = 0>(numbers) }}""")
    whole.node.insert(2, example.node)
    whole.initializer.extend(model.graph.initializer)
    model.graph.CopyFrom(whole)
    return model.SerializeToString()


def suits_sql(example):
    x = example.inputs.get("a", np.zeros(0))
    known = example.node.op_type not in ("NonZero", "Compress")
    is_small = all(0 < x.size < 100 for x in example.inputs.values())
    return known and is_small and x.dtype == np.float32 and example.opset >= 9


@pytest.mark.parametrize(
    "example", {str(c): c for c in CASES if suits_sql(c)}.values(), ids=str
)
def test_operator_runs_a_lane_to_a_row(example, con, tmp_path):
    model = as_function(example)
    (tmp_path / "m.onnx").write_bytes(model)
    rows = np.abs(floats(19, example.inputs["a"].size))
    con.register("t", pa.table({"x": rows.tolist()}))
    con.sql(f"CREATE FUNCTION m FROM '{tmp_path}/m.onnx'")
    ours = [np.ravel(y) for (y,) in con.sql("SELECT m(x) FROM t").fetchall()]
    session = peer(model)
    theirs = [session.run(None, {"row": row[None]})[0][0] for row in rows]
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        (case("Div", 14, [INT64.min], [-1]), [INT64.min]),
        (case("Mod", 13, [INT64.min], [-1]), [0]),
        (case("BitShift", 11, np.uint8([1]), np.uint8([8]), direction="LEFT"), [0]),
        (case("TopK", 11, np.float32([1, np.nan, 2]), [2]), [np.nan, 2]),
        (case("ReduceLogSumExp", 13, np.float32([-np.inf] * 2)), [-np.inf]),
        (case("OneHot", 9, [-1], 2, [0, 1]), [[0, 0]]),
    ],
    ids=str,
)
def test_what_onnx_runtime_leaves_undefined(example, expected):
    np.testing.assert_array_equal(run(example)[0], expected)


def test_top_k_sorts_a_long_axis():
    x = floats(200_000)
    values, indices = run(case("TopK", 11, x, [x.size], outputs=2, largest=0))
    np.testing.assert_array_equal(indices, np.argsort(x, kind="stable"))
    np.testing.assert_array_equal(values, np.sort(x))


def out_of_range(index):
    x, image = floats(2, 3), floats(1, 1, 1, 1)
    yield case("Gather", 13, x, [index], axis=1)
    yield case("GatherElements", 13, x, [[index]], axis=1)
    yield case("GatherND", 13, x, [[0, index]])
    yield case("ScatterElements", 13, x, [[index]], floats(1, 1), axis=1)
    yield case("ScatterND", 13, x, [[0, index]], floats(1))
    yield case("TensorScatter", 24, x, floats(2, 1), [0, index], axis=1)
    yield case("MaxUnpool", 11, image, [[[[index]]]], kernel_shape=[1, 3])
    yield case("NegativeLogLikelihoodLoss", 13, x, [0, index])
    yield case("RoiAlign", 16, image, floats(1, 4), [index])
    yield case("RotaryEmbedding", 23, floats(1, 1, 1, 6), x, x, [[index]])


@pytest.mark.parametrize("index", [3, -4, INT64.max, INT64.min])
def test_an_index_out_of_range_is_an_error(index):
    for example in out_of_range(index):
        with pytest.raises(plait.Error, match="index is out of range"):
            run(example)


ENDLESS = graph("g (int64 i, bool go, float x) => (go, x) {}")
GROWING = graph("g (s, x) => (t) { t = Concat<axis = 0>(s, x) }")


@pytest.mark.parametrize(
    ("example", "message"),
    [
        (case("Div", 14, [1], [0]), "division by zero"),
        (case("Mod", 13, [1], [0]), "division by zero"),
        (case("Gather", 13, floats(0), [0]), "index is out of range"),
        (case("ScatterND", 13, floats(0), [[0]], floats(1)), "index is out of range"),
        (case("ReverseSequence", 10, floats(2, 1), [3]), "length is not from 0 to 2"),
        (case("GatherElements", 13, floats(2, 2), [[0] * 3]), "do not fit"),
        (case("TopK", 11, floats(2), [3]), "cannot take 3 of 2"),
        (case("Tile", 13, floats(2), [1 << 30]), r"2\^30 elements"),
        (case("Einsum", 12, floats(2), equation="i->j"), "come from the inputs"),
        (case("Resize", 13, floats(2), None, np.float32([np.nan])), "cannot resize"),
        (case("RNN", 14, *[floats(1, 2, 2)] * 3, activations=["x"]), 'activation "x"'),
        (case("Loop", 13, None, True, floats(), body=ENDLESS), "over 1000 passes"),
        (
            case("Scan", 11, floats(1), floats(2, 1), body=GROWING, num_scan_inputs=1),
            "changes its shape",
        ),
    ],
    ids=str,
)
def test_bad_use_is_an_error(example, message):
    with pytest.raises(plait.Error, match=message):
        run(example)
