"""The functions that bench.functions times, each written once for all engines."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Formula:
    name: str
    kind: str
    # The range of each parameter's values.
    ranges: dict[str, tuple[float, float]]
    # Python that is also Toy, given `var`, braces and semicolons.
    body: str
    # What NumPy runs on whole columns, where `body` cannot.
    vectorised: str = ""
    # The length of each parameter that is an array.
    lengths: dict[str, int] = field(default_factory=dict)
    # What Numba runs, where array expressions would allocate on each row.
    looped: str = ""
    rows: int = 10_000_000


PLACES = {"a": (-1.5, 1.5), "b": (-3.0, 3.0), "c": (-1.5, 1.5), "d": (-3.0, 3.0)}

FORMULAS = [
    Formula(
        "haversine",
        "transcendental",
        PLACES,
        """
        h = sin((c - a) / 2) ** 2 + cos(a) * cos(c) * sin((d - b) / 2) ** 2
        return 12742 * arcsin(sqrt(h))""",
    ),
    Formula(
        "option price",
        "transcendental",
        {"s": (50, 150), "k": (50, 150), "t": (0.1, 2), "v": (0.1, 0.6)},
        """
        w = v * sqrt(t)
        d = (log(s / k) + 0.03 * t) / w + w / 2
        e = d - w
        p = 1 / (1 + exp(-1.5976 * d - 0.070566 * d * d * d))
        q = 1 / (1 + exp(-1.5976 * e - 0.070566 * e * e * e))
        return s * p - k * exp(-0.03 * t) * q""",
    ),
    Formula(
        "bearing",
        "transcendental",
        PLACES,
        """
        north = cos(a) * sin(c) - sin(a) * cos(c) * cos(d - b)
        return 4 + arctan2(sin(d - b) * cos(c), north)""",
    ),
    Formula(
        "wet bulb",
        "transcendental",
        {"t": (0, 45), "h": (5, 99)},
        """
        p = t * arctan(0.151977 * sqrt(h + 8.313659)) + arctan(t + h)
        q = 0.00391838 * h ** 1.5 * arctan(0.023101 * h)
        return p - arctan(h - 1.676331) + q - 4.686035""",
    ),
    Formula(
        "mish",
        "transcendental",
        {"x": (-4, 6)},
        """
        return x * tanh(log1p(exp(x)))""",
    ),
    Formula(
        "damped wave",
        "transcendental",
        {"t": (0, 10), "w": (1, 9)},
        """
        return 1 + exp(-0.3 * t) * (cos(w * t) + 0.3 / w * sin(w * t))""",
    ),
    Formula(
        "piecewise",
        "branching",
        {"x": (-3, 3)},
        """
        if x < -1:
            return exp(x)
        if x < 1:
            return x * x
        return 1 + log(x)""",
        "return where(x < -1, exp(x), where(x < 1, x * x, 1 + log(abs(x))))",
    ),
    Formula(
        "escape time",
        "branching",
        {"p": (-2, 1), "q": (-1.5, 1.5)},
        """
        x = 0.0
        y = 0.0
        n = 0.0
        while n < 30 and x * x + y * y < 4:
            t = x * x - y * y + p
            y = 2 * x * y + q
            x = t
            n = n + 1
        return n""",
    ),
    Formula(
        "softmax of 4",
        "array",
        {"v": (-3, 3)},
        """
        return exp(v[0]) / sum(exp(v))""",
        "return exp(v[:, 0]) / sum(exp(v), axis=1)",
        {"v": 4},
        """
        total = 0.0
        for i in range(len(v)):
            total += exp(v[i])
        return exp(v[0]) / total""",
    ),
    Formula(
        "cosine of 128",
        "array",
        {"a": (0, 1), "b": (0, 1)},
        """
        return sum(a * b) / sqrt(sum(a * a) * sum(b * b))""",
        "return sum(a * b, axis=1) / sqrt(sum(a * a, axis=1) * sum(b * b, axis=1))",
        {"a": 128, "b": 128},
        """
        ab = aa = bb = 0.0
        for i in range(len(a)):
            ab += a[i] * b[i]
            aa += a[i] * a[i]
            bb += b[i] * b[i]
        return ab / sqrt(aa * bb)""",
        rows=300_000,
    ),
]
