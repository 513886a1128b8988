"""The runner must fail what is wrong, or the files under test/sql prove nothing."""

import hashlib

import pytest

import sqllogictest

ROWS = "SELECT * FROM (VALUES (2, 'b'), (1, '')) t(k, s)"
DIGEST = hashlib.md5(b"2\nb\n1\n(empty)\n").hexdigest()


def run(tmp_path, text):
    path = tmp_path / "case.test"
    path.write_text(text)
    return sqllogictest.run_file(path, threads=1)


@pytest.mark.parametrize(
    "text",
    [
        f"query IT\n{ROWS}\n----\n2\tb\n1\t(empty)",
        f"# A comment.\nquery IT nosort\n{ROWS}\n----\n2\nb\n1\n(empty)\n",
        f"query IT rowsort\n{ROWS}\n----\n1\t(empty)\n2\tb",
        f"query IT valuesort\n{ROWS}\n----\n(empty)\n1\n2\nb",
        f"hash-threshold 2\n\nquery IT\n{ROWS}\n----\n4 values hashing to {DIGEST}",
        "query IRTT\nSELECT -2.9, 0.5, 1.50, NULL\n----\n-2\t0.500\t1.50\tNULL",
        "query I nosort x\nSELECT 1\n----\n1\n\nquery I nosort x\nSELECT 2 - 1",
        "statement error\nSELECT 1 / 0\n----\ndivision by zero",
        "skipif plait\nstatement ok\nno\n\nonlyif plait\nstatement ok\nSELECT 1",
        "onlyif x # why\nhalt\n\nstatement ok\nSELECT 1\n\nhalt\n\nstatement ok\nno",
    ],
)
def test_holds(tmp_path, text):
    assert run(tmp_path, text)[1] == []


@pytest.mark.parametrize(
    ("text", "report"),
    [
        (f"query IT\n{ROWS}\n----\n1\t(empty)\n2\tb", "got:\n2\tb"),
        (f"query IT\n{ROWS}\n----", "got:\n2\tb"),
        (f"query IT rowsort\n{ROWS}\n----\n4 values hashing to {DIGEST}", "hashing"),
        (f"query I\n{ROWS}\n----\n2\n1", "got 2 columns"),
        ("query I nosort x\nSELECT 1\n----\n1\n\nquery I nosort x\nSELECT 2", "label"),
        ("statement error\nSELECT 1", "it succeeded"),
        ("statement error\nSELECT 1 / 0 AS overflow\n----\noverflow", "expected"),
        ("\n\nstatement ok\nSELECT missing", "case.test:3:"),
        ("statment ok\nSELECT 1", "malformed"),
        ("# Nothing.", "no records"),
    ],
)
def test_fails(tmp_path, text, report):
    (failure,) = run(tmp_path, text)[1]
    assert report in failure
