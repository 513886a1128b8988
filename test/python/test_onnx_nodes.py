"""No node test of ONNX is answered wrongly, and enough are answered."""

from concurrent.futures import ThreadPoolExecutor

import onnx_nodes

FEWEST_PASSED = 600


def test_node_tests_pass_or_are_refused():
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(onnx_nodes.outcome, onnx_nodes.NAMES)
        outcomes = dict(zip(onnx_nodes.NAMES, found, strict=True))
    wrong = {name: why for name, (kind, why) in outcomes.items() if kind == "wrong"}
    assert wrong == {}
    assert sum(kind == "passed" for kind, _ in outcomes.values()) >= FEWEST_PASSED
