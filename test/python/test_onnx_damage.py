"""A damaged model gives an answer or an error, and never a crash or a hang."""

import random
from collections import Counter

import numpy as np
import onnx
import pytest
from onnx_cases import CASES, Case

import plait

# Large values are past the limits, so that no model asks for gigabytes.
NUMBERS = [0, 1, -1, 2, 3, -5, 17, (1 << 31) + 1, (1 << 63) - 1, -(1 << 63)]


def truncate(example, rng):
    whole = example.model(constant=True)
    return whole[: rng.randrange(len(whole))], {}


def flip_bits(example, rng):
    damaged = bytearray(example.model())
    for _ in range(rng.randint(1, 2)):
        damaged[rng.randrange(len(damaged))] ^= 1 << rng.randrange(8)
    return bytes(damaged), example.inputs


def change_attribute(example, rng):
    node = onnx.NodeProto()
    node.CopyFrom(example.node)
    for attribute in node.attribute:
        if attribute.type == attribute.INT and rng.random() < 0.5:
            attribute.i = rng.choice(NUMBERS)
        elif attribute.ints and rng.random() < 0.5:
            attribute.ints[rng.randrange(len(attribute.ints))] = rng.choice(NUMBERS)
    return Case(node, example.opset, example.inputs).model(), example.inputs


def change_input(example, rng):
    inputs = dict(example.inputs)
    name = rng.choice(list(inputs))
    x = inputs[name].copy()
    if x.dtype == np.int64 and x.size and rng.random() < 0.5:
        x.flat[rng.randrange(x.size)] = rng.choice(NUMBERS)
    else:
        shape = list(x.shape)
        place = rng.randint(0, x.ndim)
        shape[place : place + 1] = rng.choice([[], [0], [1], [3], [2, 1]])
        x = np.resize(x, shape) if x.size else np.zeros(shape, x.dtype)
    inputs[name] = x
    return Case(example.node, example.opset, inputs).model(), inputs


def outcome(model, inputs):
    try:
        plait.load_model(model).run(inputs)
    except plait.Error as error:
        return str(error) if "internal error" in str(error) else "refused"
    return "answered"


@pytest.mark.parametrize(
    "damage", [truncate, flip_bits, change_attribute, change_input]
)
def test_damaged_models(damage):
    rng = random.Random(1)
    outcomes = Counter(outcome(*damage(example, rng)) for example in CASES)
    assert set(outcomes) <= {"answered", "refused"}
    assert outcomes["refused"] > 0
