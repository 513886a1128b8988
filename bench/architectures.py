"""Neural networks with seeded weights, in the ops that PyTorch exports."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper


class Graph:
    """Builds a model. `g.Relu(x)` adds a node, and gives its output's name."""

    def __init__(self, opset: int = 17, dtype: Any = np.float32) -> None:
        self.opset = opset
        self.dtype = dtype
        self.random = np.random.default_rng(1)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.feeds: dict[str, Any] = {}

    def __getattr__(self, op: str) -> Any:
        def add(*inputs: Any, **attributes: Any) -> str:
            names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
            output = f"{op}_{len(self.nodes)}"
            self.nodes.append(helper.make_node(op, names, [output], **attributes))
            return output

        return add

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(self.dtype) if array.dtype.kind == "f" else array
        self.weights.append(numpy_helper.from_array(array, f"w{len(self.weights)}"))
        return self.weights[-1].name

    def normal(self, *shape: int, scale: float = 1) -> Any:
        return (self.random.standard_normal(shape) * scale).astype(self.dtype)

    def input(self, value: Any) -> str:
        """Adds an input, and `value` to `feeds`."""
        name = f"x{len(self.feeds)}"
        self.feeds[name] = value
        return name

    def model(self, *outputs: str) -> onnx.ModelProto:
        inputs = [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(x.dtype), [None] * x.ndim
            )
            for name, x in self.feeds.items()
        ]
        ports = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "g", inputs, ports, self.weights)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def _conv(
    g: Graph, x: str, channels: tuple[int, int], size: int, stride: int, groups: int = 1
) -> str:
    """A convolution and its batch norm."""
    depth, filters = channels[0] // groups, channels[1]
    weights = g.normal(filters, depth, size, size, scale=(depth * size * size) ** -0.5)
    x = g.Conv(x, weights, strides=[stride] * 2, pads=[size // 2] * 4, group=groups)
    scale, variance = g.random.uniform(0.7, 1.3, (2, filters))
    offset, mean = g.normal(2, filters, scale=0.1)
    return str(g.BatchNormalization(x, scale, offset, mean, variance))


def _gemm(g: Graph, x: str, inputs: int, outputs: int) -> str:
    weights = g.normal(outputs, inputs, scale=inputs**-0.5)
    return str(g.Gemm(x, weights, g.normal(outputs, scale=0.1), transB=1))


def resnet(g: Graph, batch: int, side: int, width: int = 64) -> str:
    """ResNet-18, if `width` is 64."""
    x = g.Relu(_conv(g, g.input(g.normal(batch, 3, side, side)), (3, width), 7, 2))
    x = g.MaxPool(x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    before = width
    for after in (width * factor for factor in (1, 1, 2, 2, 4, 4, 8, 8)):
        stride = after // before
        y = g.Relu(_conv(g, x, (before, after), 3, stride))
        y = _conv(g, y, (after, after), 3, 1)
        x = g.Relu(g.Add(y, x if stride == 1 else _conv(g, x, (before, after), 1, 2)))
        before = after
    return _gemm(g, g.Flatten(g.GlobalAveragePool(x)), before, 1000)


def mobilenet(g: Graph, batch: int, side: int) -> str:
    """MobileNetV2."""

    def clipped(x: str) -> str:
        return str(g.Clip(x, 0.0, 6.0))

    x = clipped(_conv(g, g.input(g.normal(batch, 3, side, side)), (3, 32), 3, 2))
    x = _conv(g, clipped(_conv(g, x, (32, 32), 3, 1, 32)), (32, 16), 1, 1)
    before = 16
    stages = [(24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for after, blocks, stride in stages:
        for block in range(blocks):
            wide = 6 * before
            y = clipped(_conv(g, x, (before, wide), 1, 1))
            y = clipped(_conv(g, y, (wide, wide), 3, 1 if block else stride, wide))
            y = _conv(g, y, (wide, after), 1, 1)
            x, before = g.Add(x, y) if block else y, after
    x = clipped(_conv(g, x, (before, 1280), 1, 1))
    return _gemm(g, g.Flatten(g.GlobalAveragePool(x)), 1280, 1000)


def mlp(g: Graph, batch: int, widths: Sequence[int]) -> str:
    x = g.input(g.normal(batch, widths[0]))
    for inputs, outputs in pairwise(widths[:-1]):
        x = g.Relu(_gemm(g, x, inputs, outputs))
    return str(g.Softmax(_gemm(g, x, widths[-2], widths[-1])))


def _linear(g: Graph, x: str, inputs: int, outputs: int) -> str:
    product = g.MatMul(x, g.normal(inputs, outputs, scale=inputs**-0.5))
    return str(g.Add(g.normal(outputs, scale=0.1), product))


def _layer_norm(g: Graph, x: str, width: int) -> str:
    scale, offset = 1 + g.normal(width, scale=0.1), g.normal(width, scale=0.1)
    if g.opset >= 17:
        return str(g.LayerNormalization(x, scale, offset))
    x = g.Sub(x, g.ReduceMean(x, axes=[-1]))
    deviation = g.Sqrt(g.Add(g.ReduceMean(g.Pow(x, 2.0), axes=[-1]), 1e-5))
    return str(g.Add(g.Mul(g.Div(x, deviation), scale), offset))


def _attention(g: Graph, x: str, mask: str, width: int, heads: int) -> str:
    leading = g.Slice(g.Shape(x), [0], [2])

    def project(order: list[int]) -> str:
        shape = g.Concat(leading, [heads, width // heads], axis=0)
        split = g.Reshape(_linear(g, x, width, width), shape)
        return str(g.Transpose(split, perm=order))

    scores = g.MatMul(project([0, 2, 1, 3]), project([0, 2, 3, 1]))
    weights = g.Softmax(g.Add(g.Div(scores, (width // heads) ** 0.5), mask), axis=-1)
    mixed = g.Transpose(g.MatMul(weights, project([0, 2, 1, 3])), perm=[0, 2, 1, 3])
    joined = g.Reshape(mixed, g.Concat(leading, [width], axis=0))
    return _linear(g, joined, width, width)


def encoder(g: Graph, batch: int, tokens: int, width: int, layers: int) -> str:
    """BERT, with heads 32 wide and a vocabulary of 1000."""
    ids = g.input(g.random.integers(0, 1000, (batch, tokens)))
    attended = g.input((g.random.random((batch, tokens)) < 0.9).astype(np.int64))
    kept = g.CastLike if g.opset >= 15 else lambda x, _: g.Cast(x, to=1)
    mask = g.Mul(g.Sub(1.0, kept(g.Unsqueeze(attended, [1, 2]), 0.0)), -1e4)
    x = g.Add(g.Gather(g.normal(1000, width), ids), g.normal(tokens, width))
    x = _layer_norm(g, x, width)
    for _ in range(layers):
        x = _layer_norm(g, g.Add(_attention(g, x, mask, width, width // 32), x), width)
        y = _linear(g, x, width, 4 * width)
        y = g.Mul(g.Mul(y, g.Add(g.Erf(g.Div(y, 2**0.5)), 1.0)), 0.5)
        x = _layer_norm(g, g.Add(_linear(g, y, 4 * width, width), x), width)
    return str(x)
