"""Seeded random programs, each written in Toy and in Python, must agree."""

import os
import random
import subprocess

import numpy as np
import pyarrow as pa
import pytest

import plait

SEEDS = range(int(os.environ.get("PLAIT_TOY_SEEDS", "12")))
UNARY = ["sin", "cos", "tanh", "arctan", "abs", "transpose"]
GUARDED = ["sqrt(abs({}))", "log(1 + abs({}))", "exp(sin({}))", "(-{})", "({} ** 2)"]
NUMPY = dict(vars(np))


def tensor_expression(rng, values, depth):
    """Text that means the same in both languages. NumPy vets the shapes."""
    if depth == 0:
        return rng.choice(list(values))
    while True:
        a, b = (tensor_expression(rng, values, rng.randrange(depth)) for _ in "ab")
        bound = [rng.choice(["", "", rng.randint(-4, 4)]) for _ in "ab"]
        part = f"{bound[0]}:{bound[1]}:{rng.choice([1, 2, -1, -2])}"
        reduce = rng.choice(["sum", "mean", "min", "max", "prod"])
        text = rng.choice(
            [
                f"{rng.choice(UNARY)}({a})",
                rng.choice(GUARDED).format(a),
                f"({a} {rng.choice('+-*@')} {b})",
                f"({a} / (2 + cos({b})))",
                f"{rng.choice(['minimum', 'maximum'])}({a}, {b})",
                f"where({rng.choice(list(values))} > 0.1, {a}, {b})",
                f"{reduce}({a})",
                f"{reduce}({a}, axis={rng.randint(-2, 2)})",
                f"argmax({rng.choice(list(values))}, axis={rng.randint(0, 1)})",
                f"{a}[{part}]",
                f"{a}[{rng.randint(-3, 3)}]",
                f"{a}[{part}, {rng.randint(-2, 2)}]",
            ]
        )
        try:
            inner = eval(a, NUMPY, values)
            if np.size(eval(text, NUMPY, values)) and (
                "axis" not in text or inner.ndim
            ):
                return text
        except (ValueError, IndexError, TypeError):
            pass


@pytest.mark.parametrize("seed", SEEDS)
def test_tensor_programs(seed, tmp_path, build):
    rng = random.Random(seed)
    n, m = rng.randint(2, 19), rng.randint(2, 5)
    shapes = {"a": (n, m), "b": (m, n), "c": (m,), "d": (n, 1), "e": (2, n, m)}
    draw = np.random.default_rng(seed)
    values = {name: draw.uniform(-1, 1, shape) for name, shape in shapes.items()}
    texts = [tensor_expression(rng, values, 4) for _ in range(6)]
    expected = [eval(text, NUMPY, values) for text in texts]

    path = tmp_path / "random.toy"
    literals = ", ".join(str(value.tolist()) for value in values.values())
    path.write_text(
        f"struct All {{ {''.join(f'var r{i};' for i in range(6))} }}\n"
        f"def f(a, b, c, d, e) {{ return All({', '.join(texts)}); }}\n"
        f"def main() {{ var all = f({literals});"
        f"{''.join(f'print(all.r{i});' for i in range(6))} }}"
    )
    found = plait.load_toy(path).f(**values)
    for text, result, wanted in zip(texts, found.values(), expected, strict=True):
        assert np.shape(result) == np.shape(wanted), text
        np.testing.assert_allclose(result, wanted, 1e-9, 1e-12, err_msg=text)
    printed = subprocess.check_output([build / "bin/toyc", path], text=True)
    np.testing.assert_allclose(
        np.array(printed.split(), float), np.concatenate(expected, None), 1e-9, 1e-6
    )


class Writer:
    """Writes a function of branches and loops over small whole numbers."""

    def __init__(self, rng):
        self.rng = rng
        self.loops = 0

    def number(self, depth=2):
        rng = self.rng
        if depth == 0:
            return rng.choice(["x", "y", "z", str(rng.randint(0, 5))])
        a, b = self.number(depth - 1), self.number(rng.randrange(depth))
        array = rng.choice("uv")
        return rng.choice(
            [
                f"({a} {rng.choice('+-*')} {b}) % 11",
                f"{array}[({a}) % 4]",
                f"sum({array})",
                a,
            ]
        )

    def condition(self):
        test = f"{self.number(1)} {self.rng.choice(['<', '>=', '!='])} {self.number(1)}"
        return self.rng.choice([test, test, f"x < 4 and x >= 0 and v[x] > 1 or {test}"])

    def block(self, depth, in_loop):
        """Lines that start with `?`, `{` or `}` for a header, or a block's ends."""
        lines = []
        for _ in range(self.rng.randint(1, 3)):
            lines += self.statement(depth, in_loop)
        return ["{", *lines, "}"]

    def statement(self, depth, in_loop):
        rng = self.rng
        kind = rng.randrange(10 if depth else 4)
        if kind < 2:
            return [f"{rng.choice('xyz')} = {self.number()}"]
        if kind == 2:
            return [f"{rng.choice('uv')}[({self.number(1)}) % 4] = {self.number()}"]
        if kind == 3:
            return [
                rng.choice(["u = (v[::-1] + x) % 7", "v = u * 1", "v[1:] = u[:-1]"])
            ]
        if kind < 6:
            then, otherwise = (self.block(depth - 1, in_loop) for _ in "ab")
            return [f"?if {self.condition()}", *then, "?else", *otherwise]
        if kind < 8:
            jumps = ["break", "continue"] * in_loop + [f"return {self.number()}"]
            return [f"?if {self.condition()}", "{", rng.choice(jumps), "}"]
        self.loops += 1
        header = f"?for i{self.loops} in range(({self.number(1)}) % 4)"
        return [header, *self.block(depth - 1, True)]

    def function(self):
        body = [line for _ in range(4) for line in self.statement(3, False)]
        body.append("return x + 11 * y + 121 * z + u @ v")
        toy = "def f(x, y) { var z = 1; var u = [x, y, 2, 3]; var v = [1, 4, 0, 2];\n"
        python = (
            "def f(x, y):\n z = 1; u = array([x, y, 2, 3]); v = array([1, 4, 0, 2])\n"
        )
        depth = 1
        for line in body:
            toy += line.lstrip("?") + ("\n" if line[0] in "?{}" else ";\n")
            depth += {"{": 1, "}": -1}.get(line, 0)
            if line not in "{}":
                python += " " * depth + line.lstrip("?") + ":" * (line[0] == "?") + "\n"
        scope = dict(NUMPY)
        exec(python, scope)
        return toy + "}", scope["f"]


@pytest.mark.parametrize("seed", SEEDS)
def test_rows_take_their_own_paths(seed, tmp_path, con):
    text, reference = Writer(random.Random(seed)).function()
    x, y = np.random.default_rng(seed).integers(0, 11, (2, 101))
    expected = [reference(a, b) for a, b in zip(x, y, strict=True)]
    path = tmp_path / "random.toy"
    path.write_text(text)

    function = plait.load_toy(path).f
    assert function.rows(x, y).tolist() == expected, text
    assert function(x[0], y[0]) == expected[0], text
    con.register("t", pa.table({"x": x, "y": y}))
    con.sql(f"CREATE FUNCTION f FROM '{path}'")
    assert [row[0] for row in con.sql("SELECT f(x, y) FROM t").fetchall()] == expected
