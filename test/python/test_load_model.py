"""load_model: its inputs, its code cache, and models that it must refuse."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from onnx import helper, parser

import plait
from bench.architectures import Graph, encoder, resnet

HEADER = '<ir_version: 10, opset_import: ["": 20, "own": 1]>'
FUNCTION = '<domain: "own", opset_import: ["": 20, "own": 1]>'


def load(text):
    return plait.load_model(parser.parse_model(HEADER + text).SerializeToString())


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


@pytest.mark.parametrize(
    "order", ["plait, onnx, onnxruntime", "onnxruntime, onnx, plait"]
)
def test_shares_a_process_with_onnx_and_its_runtime(order):
    text = HEADER + "g (float x) => (float y) { y = Neg(x) }"
    program = f"""import {order}
model = onnx.parser.parse_model({text!r})
onnx.checker.check_model(model)
onnxruntime.InferenceSession(model.SerializeToString())
assert plait.load_model(model.SerializeToString()).run({{"x": 2}}) == [-2]"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_specialises_on_shapes_and_on_values_that_give_shapes():
    model = load("g (float[N] x, int64[2] s) => (float[?, ?] y) { y = Reshape(x, s) }")
    for count, shape in [(6, (2, 3)), (6, (3, 2)), (8, (-1, 2)), (6, (2, 3))]:
        [y] = model.run({"x": floats(count), "s": shape})
        np.testing.assert_array_equal(y, floats(count).reshape(shape))


def test_computes_only_the_outputs_asked_for():
    model = load("""g (int64[2] x) => (int64[2] a, int64[2] b) {
        a = Neg(x)
        b = Div(x, x) }""")
    assert model.run({"x": [0, 1]}, ["a"])[0].tolist() == [0, -1]
    with pytest.raises(plait.Error, match='Div "b": division by zero'):
        model.run({"x": [0, 1]})


def test_outputs_are_the_callers_own():
    model = load("""g (float[2] x) => (float[2] a, float[2] b, float[2] c) {
        a = Identity(x)
        b = Constant<value_floats = [1.0, 2.0]>()
        c = Identity(b) }""")
    x = floats(4)[::2]
    for _ in range(2):
        outputs = model.run({"x": x})
        assert [y.tolist() for y in outputs] == [[0, 2], [1, 2], [1, 2]]
        for y in outputs:
            y += 1


def test_strings():
    model = load("""g (string[N] x, string[N] y) => (bool[N] e, string[N] w) {
        e = Equal(x, y)
        w = Where(e, x, y) }""")
    x = ["", "é", "a rather long string", "a rather long string", "twelve bytes"]
    y = ["", "e", "a rather long string", "a rather long strinG", "twelve byteS"]
    equal, chosen = model.run({"x": np.array(x), "y": y})
    assert equal.tolist() == [True, False, True, False, False]
    assert chosen.tolist() == y


def test_empty_batch():
    g = Graph()
    model = plait.load_model(g.model(resnet(g, 1, 32, 4)).SerializeToString())
    assert model.run({"x0": floats(0, 3, 32, 32)})[0].shape == (0, 1000)


def test_runs_on_many_threads_at_once():
    g = Graph()
    model = plait.load_model(g.model(resnet(g, 6, 32, 8)).SerializeToString())
    [expected] = model.run(g.feeds)

    def run(i):
        [found] = model.run({"x0": g.feeds["x0"][: i % 3 + 1]})
        np.testing.assert_allclose(found, expected[: i % 3 + 1], atol=1e-4)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, range(60)))


@pytest.mark.parametrize(
    ("inputs", "problem"),
    [
        ({}, 'the input "x" is missing'),
        ({"x": floats(1, 2), "z": 1}, 'there is no input "z"'),
        ({"x": floats(1, 3)}, "cannot be float32[1, 3]"),
        ({"x": np.zeros((1, 2))}, "cannot be float64[1, 2]"),
        ({"x": [["a", "b"]]}, "cannot be string[1, 2]"),
        ({"x": [[1], [2, 3]]}, "is refused"),
        ({"x": None}, "is refused"),
        ([1, 2], "must be a dict"),
    ],
)
def test_wrong_inputs_show_the_signature(inputs, problem):
    model = load("g (float[N, 2] x) => (float[N, 2] y) { y = Relu(x) }")
    with pytest.raises(plait.Error) as raised:
        model.run(inputs)
    assert problem in str(raised.value)
    assert "(x float32[N, 2]) -> (y float32[N, 2])" in str(raised.value)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("y = own.Blur(x)", "the operator own.Blur of opset 1 is not implemented"),
        ("y = Relu<slope = 2>(x)", 'there is no attribute "slope"'),
        ("y = Softmax<axis = 1.0>(x)", '"axis" must be an integer, not a float'),
        ("y = Softmax<axis = 2>(x)", "there is no axis 2 among 2"),
        ("y = Add(x)", 'the input "B" is missing'),
        ("y = Add(x, i)", 'the input "B" must be float32, not int64'),
        ("y = Relu(z)", '"z" is used before anything gives it'),
        ("y = Cast<to = 10>(x)", "the type float16 is not implemented"),
        ("y = Cast<to = 7>(x)", "turns out to be int64[2, 3]"),
        ("y = MatMul(x, x)", "cannot multiply [2, 3] by [2, 3]"),
        ("y = Gather(x, i)", "an index is out of range for an axis of 2"),
        ("y = ConstantOfShape(i)", "2^30 elements"),
        ("y = own.Again(x)", "may nest 32 deep"),
    ],
)
def test_refusals(body, problem):
    text = f"""g (float[2, 3] x, int64[2] i) => (float[?, ?] y) {{ {body} }}
        {FUNCTION} Again (a) => (b) {{ b = own.Again(a) }}"""
    with pytest.raises(plait.Error) as raised:
        load(text).run({"x": floats(2, 3), "i": [1 << 20, 1 << 20]})
    assert problem in str(raised.value)


def test_functions_take_their_callers_attributes():
    model = load(f"""g (float[2] x) => (float[2] y) {{
            a = own.Scale<by = 3.0>(x)
            y = own.Scale(a) }}
        {FUNCTION} Scale <by: float = 2.0> (a) => (b) {{
            c = Constant<value_float: float = @by>()
            b = Mul(a, c) }}""")
    assert model.run({"x": [1, 2]})[0].tolist() == [6, 12]


def test_functions_cannot_grow_without_bound():
    text = "g (float x) => (float y) { y = own.F0(x) }"
    for i in range(30):
        inner = f"own.F{i + 1}" if i < 29 else "Identity"
        text += f"{FUNCTION} F{i} (a) => (c) {{ b = {inner}(a)\n c = {inner}(b) }}"
    with pytest.raises(plait.Error, match="may have 100000 nodes"):
        load(text).run({"x": 1})


def test_weights_come_only_from_the_models_folder(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    for place in folder, tmp_path:
        (place / "w.bin").write_bytes(b"x" + floats(3).tobytes())
    (folder / "link.bin").symlink_to(tmp_path / "w.bin")

    def save(location, offset="1"):
        model = parser.parse_model(HEADER + "g () => (float[3] y) { y = Neg(w) }")
        weights = model.graph.initializer.add(name="w", data_type=1, dims=[3])
        weights.data_location = onnx.TensorProto.EXTERNAL
        weights.external_data.add(key="location", value=location)
        weights.external_data.add(key="offset", value=offset)
        (folder / "m.onnx").write_bytes(model.SerializeToString())
        return folder / "m.onnx"

    assert plait.load_model(save("w.bin")).run({})[0].tolist() == [0, -1, -2]
    for location in "../w.bin", str(tmp_path / "w.bin"), "link.bin":
        with pytest.raises(plait.Error, match="not within the model's folder"):
            plait.load_model(save(location))
    with pytest.raises(plait.Error, match="but has 8 bytes"):
        plait.load_model(save("w.bin", offset="5"))
    with pytest.raises(plait.Error, match="must be loaded by its path"):
        plait.load_model(save("w.bin").read_bytes())


def damage(model, r):
    """Changes one number, name or operator."""
    node = r.choice(model.graph.node)
    number = r.choice([-(2**63), -2, -1, 0, 1, 2, 5, 2**31, 2**63 - 1])
    numbers = [a.ints for a in node.attribute if a.ints]
    kind = r.randrange(5)
    if kind == 0 and numbers:
        values = r.choice(numbers)
        values[r.randrange(len(values))] = number
    elif kind == 1:
        name = r.choice(["axis", "group", "ceil_mode", "transA"])
        node.attribute.append(helper.make_attribute(name, number))
    elif kind == 2:
        node.op_type = r.choice(model.graph.node).op_type
    else:
        names = [w.name for w in model.graph.initializer] + ["", "x0"]
        node.input[r.randrange(len(node.input))] = r.choice(names)


@pytest.mark.parametrize(
    "build", [lambda g: resnet(g, 1, 16, 2), lambda g: encoder(g, 1, 4, 32, 1)]
)
def test_damaged_models_run_or_are_refused(build):
    g, r = Graph(), random.Random(1)
    source = g.model(build(g)).SerializeToString()
    refusals = []
    for _ in range(100):
        model = onnx.load_from_string(source)
        damage(model, r)
        damaged = model.SerializeToString()
        if r.random() < 0.2:
            place = r.randrange(2000)
            damaged = source[:place] + r.randbytes(1) + source[place + 1 :]
        try:
            plait.load_model(damaged).run(g.feeds)
        except plait.Error as error:
            refusals.append(str(error))
    assert len(refusals) > 50
    assert not [text for text in refusals if "internal error" in text]
