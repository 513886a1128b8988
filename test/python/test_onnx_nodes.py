"""No node test of ONNX is answered wrongly, and the manual says which pass."""

import onnx_nodes
import pytest


@pytest.fixture(scope="module")
def outcomes():
    return onnx_nodes.run_all()


def test_node_tests_pass_or_are_refused(outcomes):
    assert {
        name: o.reason for name, o in outcomes.items() if o.verdict == "wrong"
    } == {}
    assert sum(o.counts and o.verdict == "passed" for o in outcomes.values()) >= 1300


def test_refusals_say_what_is_missing(outcomes):
    reasons = {o.reason for o in outcomes.values() if o.counts and o.reason}
    assert [reason for reason in reasons if "is not implemented" not in reason] == []


def test_the_table_of_operators_is_current(outcomes):
    assert onnx_nodes.PAGE.read_text() == onnx_nodes.page(outcomes), (
        "run python test/python/onnx_nodes.py"
    )
