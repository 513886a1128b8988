"""Gives the queries other constants, from the ranges that TPC-H allows."""

import random
import re
from datetime import date, timedelta
from decimal import Decimal
from functools import cache

import pyarrow.parquet as pq

from bench.tpch import data


@cache
def _distinct(scale: float, table: str, column: str) -> list[str]:
    values = pq.read_table(data.tables(scale)[table], columns=[column])[0]
    return sorted(values.unique().to_pylist())


class _Draw(random.Random):
    """Draws from the generator's vocabulary, as the data shows it."""

    def __init__(self, seed: str, scale: float) -> None:
        super().__init__(seed)
        self.scale = scale

    def values(self, table: str, column: str, count: int) -> list[str]:
        return self.sample(_distinct(self.scale, table, column), count)

    def value(self, table: str, column: str) -> str:
        return self.values(table, column, 1)[0]

    def nation(self) -> str:
        return self.value("nation", "n_name")

    def region(self) -> str:
        return self.value("region", "r_name")

    def brand(self) -> str:
        return self.value("part", "p_brand")

    def part_type(self) -> list[str]:
        return self.value("part", "p_type").split()

    def colour(self) -> str:
        return self.choice(self.value("part", "p_name").split())

    def period(self, old: str, months: int, choices: int, first: str) -> dict[str, str]:
        """Replaces both ends of the period of `months` that starts in month `old`.

        The new one starts in one of `choices` months from `first` on, or years if
        it is a year long.
        """
        offset = self.randrange(choices) * (12 if months == 12 else 1)
        return {_month(old, edge): _month(first, offset + edge) for edge in (0, months)}

    def year(self) -> dict[str, str]:
        return self.period("1994-01", 12, 5, "1993-01")


def _month(start: str, later: int) -> str:
    year, month = map(int, start.split("-"))
    years, month = divmod(month - 1 + later, 12)
    return f"{year + years}-{month + 1:02}-01"


def _region_of(nation: str, scale: float) -> str:
    nations, regions = (
        pq.read_table(data.tables(scale)[table]) for table in ("nation", "region")
    )
    joined = nations.join(regions, "n_regionkey", "r_regionkey").to_pylist()
    return str(next(row["r_name"] for row in joined if row["n_name"] == nation))


def _substitutions(number: int, draw: _Draw) -> dict[str, object]:
    """From each of a query's usual constants to the one to take its place."""
    match number:
        case 1:
            return {"1998-09-02": date(1998, 12, 1) - timedelta(draw.randint(60, 120))}
        case 2:
            size, metal = draw.randint(1, 50), draw.part_type()[2]
            return {"15": size, "BRASS": metal, "EUROPE": draw.region()}
        case 3:
            segment = draw.value("customer", "c_mktsegment")
            return {
                "BUILDING": segment,
                "1995-03-15": date(1995, 3, draw.randint(1, 31)),
            }
        case 4:
            return {**draw.period("1993-07", 3, 58, "1993-01")}
        case 5:
            return {"ASIA": draw.region(), **draw.year()}
        case 6:
            discount = draw.randint(2, 9)
            return {
                "0.05": f"{(discount - 1) / 100:.2f}",
                "0.07": f"{(discount + 1) / 100:.2f}",
                "24": draw.randint(24, 25),
                **draw.year(),
            }
        case 7:
            first, second = draw.values("nation", "n_name", 2)
            return {"FRANCE": first, "GERMANY": second}
        case 8:
            nation = draw.nation()
            return {
                "BRAZIL": nation,
                "AMERICA": _region_of(nation, draw.scale),
                "ECONOMY ANODIZED STEEL": " ".join(draw.part_type()),
            }
        case 9:
            return {"green": draw.colour()}
        case 10:
            return {**draw.period("1993-10", 3, 24, "1993-02")}
        case 11:
            fraction = Decimal("0.0001") / Decimal(str(draw.scale))
            return {"GERMANY": draw.nation(), "0.0001000000": f"{fraction:.10f}"}
        case 12:
            first, second = draw.values("lineitem", "l_shipmode", 2)
            return {"MAIL": first, "SHIP": second, **draw.year()}
        case 13:
            return {
                "special": draw.choice(["special", "pending", "unusual", "express"]),
                "requests": draw.choice(
                    ["packages", "requests", "accounts", "deposits"]
                ),
            }
        case 14:
            return {**draw.period("1995-09", 1, 60, "1993-01")}
        case 15:
            return {**draw.period("1996-01", 3, 58, "1993-01")}
        case 16:
            sizes = draw.sample(range(1, 51), 8)
            return {
                "Brand#45": draw.brand(),
                "MEDIUM POLISHED": " ".join(draw.part_type()[:2]),
                "49, 14, 23, 45, 19, 3, 36, 9": ", ".join(map(str, sizes)),
            }
        case 17:
            container = draw.value("part", "p_container")
            return {"Brand#23": draw.brand(), "MED BOX": container}
        case 18:
            return {"300": draw.randint(312, 315)}
        case 19:
            new: dict[str, object] = {}
            for brand, usual, most in [(12, 1, 10), (23, 10, 20), (34, 20, 30)]:
                quantity = draw.randint(usual, most)
                new[f"Brand#{brand}"] = draw.brand()
                for bound in ("l_quantity >=", "l_quantity <="):
                    new[f"{bound} {usual}"] = f"{bound} {quantity}"
            return new
        case 20:
            return {"forest": draw.colour(), "CANADA": draw.nation(), **draw.year()}
        case 21:
            return {"SAUDI ARABIA": draw.nation()}
        case 22:
            usual_codes = ["13", "31", "23", "29", "30", "18", "17"]
            return dict(zip(usual_codes, draw.sample(range(10, 35), 7), strict=True))
    raise ValueError(f"TPC-H has no query {number}")


def varied_query(number: int, scale: float, seed: int) -> str:
    """A query with the constants that `seed` picks."""
    new = _substitutions(number, _Draw(f"{seed} {number}", scale))
    usual = re.compile(rf"\b({'|'.join(map(re.escape, new))})\b")
    text = data.query(number)
    if missing := new.keys() - set(usual.findall(text)):
        raise ValueError(f"query {number} does not hold {missing}")
    return usual.sub(lambda match: str(new[match[0]]), text)
