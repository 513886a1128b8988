"""Layers and whole networks through load_model, against ONNX Runtime.

Where floats of 64 bits have no precompiled kernel, they test the generated loops.
"""

import random

import numpy as np
import onnxruntime
import pytest

import plait
from bench.architectures import Graph, encoder, mlp, mobilenet, resnet


def check(build, opset=17, dtypes=(np.float32, np.float64)):
    """`build` adds nodes to a graph, and gives its outputs."""

    def make(dtype):
        g = Graph(opset, dtype)
        outputs = build(g)
        outputs = [outputs] if isinstance(outputs, str) else outputs
        return g.model(*outputs).SerializeToString(), g.feeds

    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel(0)
    source, feeds = make(np.float32)
    expected = onnxruntime.InferenceSession(source, options).run(None, feeds)
    for dtype in dtypes:
        source, feeds = make(dtype)
        for ours, theirs in zip(
            plait.load_model(source).run(feeds), expected, strict=True
        ):
            assert ours.shape == theirs.shape
            np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=2e-4)


def operand(g, r, *shape, scale=1):
    """A constant or an input."""
    value = g.normal(*shape, scale=scale)
    return g.input(value) if r.random() < 0.3 else g.constant(value)


def add_epilogue(g, r, y, shape, channel_axis):
    bias = [1] * (len(shape) - channel_axis)
    bias[0] = shape[channel_axis]
    steps = [
        lambda y: g.Add(operand(g, r, *bias), y),
        lambda y: g.Add(y, g.input(g.normal(*shape))),
        lambda y: g.Relu(y),
        lambda y: g.Clip(y, -0.5, 0.75),
        lambda y: g.Min(y, 0.25),
    ]
    for step in r.choices(steps, k=r.randint(0, 3)):
        y = step(y)
    return y


def sliding(r, rank):
    window = [r.choice([1, 2, 3, 3, 5]) for _ in range(rank)]
    return {
        "kernel_shape": window,
        "strides": [r.choice([1, 1, 2, 3]) for _ in window],
        "dilations": [r.choice([1, 1, 1, 2]) for _ in window],
        "pads": [r.randrange(size) for size in window * 2],
    }


@pytest.mark.parametrize("seed", range(40))
def test_convolution(seed):
    def build(g):
        r = random.Random(seed)
        rank = r.choice([1, 2, 2, 2, 2, 3])
        how = sliding(r, rank)
        groups, depth, columns = r.choice(
            [(1, 3, 17), (1, 40, 70), (1, 800, 5), (3, 5, 18), (37, 1, 1), (4, 1, 2)]
        )
        sides = [r.randint(9, 14) for _ in range(rank)]
        x = g.input(g.normal(r.randint(1, 2), groups * depth, *sides))
        window = how["kernel_shape"]
        scale = (depth * np.prod(window)) ** -0.5
        weights = [operand(g, r, groups * columns, depth, *window, scale=scale)]
        weights += [operand(g, r, groups * columns)] * r.randint(0, 1)
        y = g.Conv(x, *weights, group=groups, **how)
        shape = [len(g.feeds[x]), groups * columns]
        for i, side in enumerate(sides):
            reach = (window[i] - 1) * how["dilations"][i] + 1
            room = side + how["pads"][i] + how["pads"][rank + i] - reach
            shape.append(room // how["strides"][i] + 1)
        return add_epilogue(g, r, y, shape, 1)

    check(build, dtypes=(np.float32, np.float64)[: 1 + (seed % 4 == 0)])


@pytest.mark.parametrize("seed", range(16))
def test_pools(seed):
    def build(g):
        r = random.Random(seed)
        rank = r.choice([1, 2, 2, 3])
        how = sliding(r, rank) | {"ceil_mode": r.randint(0, 1)}
        sides = [r.randint(9, 14) for _ in range(rank)]
        x = g.input(g.normal(2, r.choice([1, 20, 115]), *sides))
        # ONNX Runtime miscounts pads that differ.
        counts = r.randint(0, 1)
        if counts:
            how["pads"] = [min(how["kernel_shape"]) - 1] * (2 * rank)
        return [g.MaxPool(x, **how), g.AveragePool(x, count_include_pad=counts, **how)]

    check(build, opset=22, dtypes=(np.float32, np.float64)[: 1 + (seed % 4 == 0)])


@pytest.mark.parametrize("seed", range(40))
def test_products_among_transposes(seed):
    def build(g):
        r = random.Random(seed)

        def shuffled(shape):
            order = list(range(len(shape)))
            if r.random() < 0.5:
                return operand(g, r, *shape, scale=k**-0.25)
            r.shuffle(order)
            stored = [shape[order.index(axis)] for axis in range(len(shape))]
            return g.Transpose(operand(g, r, *stored, scale=k**-0.25), perm=order)

        m, k, n = r.choice([1, 7, 100]), r.choice([3, 64, 900]), r.choice([1, 33, 130])
        batch = r.choice([[], [3], [2, 3]])
        y = g.MatMul(shuffled([*batch, m, k]), shuffled([*r.choice([batch, []]), k, n]))
        shape = [*batch, m, n]
        y = add_epilogue(g, r, y, shape, len(shape) - 1)
        return g.Transpose(y, perm=r.sample(range(len(shape)), len(shape)))

    check(build, dtypes=(np.float32, np.float64)[: 1 + (seed % 8 == 0)])


@pytest.mark.parametrize("before", [(0, 1, 2, 3), (1, 0, 2, 3), (2, 0, 1, 3)])
@pytest.mark.parametrize("after", [(0, 1, 2, 3), (2, 1, 0, 3), (1, 2, 0, 3)])
@pytest.mark.parametrize("shape", [(9, 2, 5, 20), (7, 1, 3, 20)])
def test_one_matrix_serves_a_transposed_batch(shape, before, after):
    def build(g):
        x = g.Transpose(g.input(g.normal(*shape)), perm=before)
        return g.Transpose(g.MatMul(x, g.normal(20, 70)), perm=after)

    check(build)


@pytest.mark.parametrize("seed", range(20))
def test_copies(seed):
    def build(g):
        r = random.Random(seed)
        shape = [r.choice([1, 3, 5, 37, 70]) for _ in range(r.randint(2, 4))]
        order = r.sample(range(len(shape)), len(shape))
        x, y = (g.Transpose(g.input(g.normal(*shape)), perm=order) for _ in "xy")
        return [x, g.Concat(x, y, x, axis=r.randrange(len(shape)))]

    check(build, dtypes=[np.float32])


def test_nan_and_infinity_pass_through_kernels():
    g = Graph()
    x = g.normal(1, 20, 8, 8)
    x[0, 3, 2, 2], x[0, 5, 6, 6] = np.nan, -np.inf
    name = g.input(x)
    weights = np.eye(8, dtype=np.float32) + 1
    outputs = g.Relu(g.MatMul(name, weights)), g.GlobalMaxPool(name), g.Softmax(name)
    relu, most, shares = plait.load_model(g.model(*outputs).SerializeToString()).run(
        g.feeds
    )
    np.testing.assert_allclose(relu, np.maximum(x @ weights, 0), atol=1e-5)
    np.testing.assert_array_equal(most, x.max((2, 3), keepdims=True))
    np.testing.assert_allclose(
        shares, np.exp(x) / np.exp(x).sum(3, keepdims=True), 1e-5
    )


@pytest.mark.parametrize(
    ("build", "opset"),
    [
        (lambda g: resnet(g, 2, 64, 8), 17),
        (lambda g: mobilenet(g, 1, 32), 17),
        (lambda g: encoder(g, 2, 19, 64, 2), 17),
        (lambda g: encoder(g, 1, 128, 64, 1), 14),
        (lambda g: mlp(g, 50, [784, 300, 10]), 17),
    ],
)
def test_networks(build, opset):
    check(build, opset, [np.float32])
