"""Runs ONNX's own tests of single nodes through `plait.load_model`.

`python onnx_nodes.py [PATTERN]` prints the outcome of each that does not pass.
"""

import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

import plait

FOLDER = Path(onnx.__file__).parent / "backend" / "test" / "data" / "node"
NAMES = sorted(path.name for path in FOLDER.iterdir() if path.is_dir())


def _tensors(folder, kind):
    paths = sorted(folder.glob(f"{kind}_*.pb"), key=lambda p: (len(p.name), p.name))
    return [numpy_helper.to_array(onnx.load_tensor(str(path))) for path in paths]


def _compare(found, expected):
    assert found.dtype == expected.dtype, f"{found.dtype}, not {expected.dtype}"
    assert found.shape == expected.shape, f"{found.shape}, not {expected.shape}"
    if expected.dtype.kind == "f":
        # The tolerances of ONNX's own runner.
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-7)
    else:
        np.testing.assert_array_equal(found, expected)


def run(name):
    """Raises `plait.Error` for a refusal, and AssertionError for a wrong answer."""
    path = FOLDER / name / "model.onnx"
    model = plait.load_model(path)
    takes_tensors = all(
        port.type.HasField("tensor_type") for port in onnx.load(path).graph.input
    )
    for data in sorted((FOLDER / name).glob("test_data_set_*")):
        # With no inputs, the model says which it cannot take.
        inputs = _tensors(data, "input") if takes_tensors else []
        found = model.run(dict(zip(model.inputs, inputs, strict=takes_tensors)))
        for pair in zip(found, _tensors(data, "output"), strict=True):
            _compare(*pair)


def outcome(name):
    """Gives "passed", "refused" or "wrong", and the reason."""
    try:
        run(name)
    except plait.Error as error:
        reason = str(error).removeprefix(f"{FOLDER / name / 'model.onnx'}: ")
        return "wrong" if "internal error" in reason else "refused", reason
    except AssertionError as error:
        return "wrong", " ".join(str(error).split())
    return "passed", ""


if __name__ == "__main__":
    counts = Counter()
    for name in filter(re.compile("".join(sys.argv[1:])).search, NAMES):
        # Should it crash, the last line names the test.
        print(name, end="\r", file=sys.stderr, flush=True)
        verdict, reason = outcome(name)
        counts[verdict] += 1
        if verdict != "passed":
            print(f"{verdict} {name}: {reason[:200]}", flush=True)
    print(dict(counts))
