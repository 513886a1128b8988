"""Nested, unsigned and UUID values, held against pyarrow."""

import datetime
import decimal
import json
import random
import uuid
import zoneinfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import plait

TEXTS = ["", "null", "a", "it's", 'a "b", {c}: [d]\\', " é ", "x" * 40]
LEAVES = {
    pa.bool_(): lambda r: r.random() < 0.5,
    pa.int16(): lambda r: r.choice([-32768, -1, 0, 256, 32767]),
    pa.int64(): lambda r: r.choice([-(2**63), 0, 1, 2**63 - 1]),
    pa.uint8(): lambda r: r.choice([0, 128, 255]),
    pa.uint32(): lambda r: r.choice([0, 2**31, 2**32 - 1]),
    pa.uint64(): lambda r: r.choice([0, 2**63, 2**64 - 1]),
    pa.float32(): lambda r: r.choice([-1.5, 0.0, 0.25, float("inf")]),
    pa.float64(): lambda r: r.choice([-1e300, -0.1, 0.0, 1e-300]),
    pa.decimal128(9, 2): lambda r: decimal.Decimal(r.randrange(-999, 999)) / 100,
    pa.string(): lambda r: r.choice(TEXTS),
    pa.binary(): lambda r: bytes(r.choices([0, 1, 92, 255], k=r.randrange(4))),
    pa.date32(): lambda r: datetime.date(r.choice([1, 1969, 9999]), 12, 31),
    pa.timestamp("us"): lambda r: datetime.datetime(r.choice([1900, 2030]), 1, 2, 3),
}


def draw_type(r, depth):
    if depth == 0:
        return r.choice(list(LEAVES))
    inner = [draw_type(r, r.randrange(depth)) for _ in range(r.randint(1, 3))]
    return r.choice(
        [
            pa.list_(inner[0]),
            pa.list_(inner[0], 2),
            pa.struct([(f"f {i}", field) for i, field in enumerate(inner)]),
            pa.map_(pa.string(), inner[0]),
        ]
    )


def draw_value(r, kind):
    # Parquet's readers and writers do not agree on a NULL array.
    if r.random() < 0.2 and "fixed_size_list" not in str(kind):
        return None
    if pa.types.is_map(kind):
        keys = r.sample(TEXTS, r.randrange(3))
        return [(key, draw_value(r, kind.item_type)) for key in keys]
    if pa.types.is_struct(kind):
        return {field.name: draw_value(r, field.type) for field in kind}
    if pa.types.is_nested(kind):
        size = getattr(kind, "list_size", r.choice([0, 1, 2, 9]))
        return [draw_value(r, kind.value_type) for _ in range(size)]
    return LEAVES[kind](r)


def draw_table(seed, rows):
    r = random.Random(seed)
    kind = draw_type(r, r.randint(1, 3))
    values = [draw_value(r, kind) for _ in range(rows + 3)]
    return pa.table({"k": range(-3, rows), "v": pa.array(values, kind)}).slice(3)


def values_of(result):
    table = result.arrow()
    table.validate(full=True)
    return table["v"].to_pylist()


@pytest.mark.parametrize("seed", range(30))
def test_values_survive_arrow_tables_text_and_parquet(con, tmp_path, seed):
    table = draw_table(seed, 2500 if seed < 5 else 60)
    expected = table["v"].to_pylist()
    con.register("source", table)
    con.sql("CREATE TABLE t AS SELECT * FROM source")
    stored = con.sql("SELECT v FROM t")
    assert stored.arrow()["v"].type == table["v"].type
    assert values_of(stored) == expected
    assert [v for (v,) in stored.fetchall()] == expected
    through_text = f"SELECT v::TEXT::{stored.types[0]} AS v FROM t"
    assert values_of(con.sql(through_text)) == expected
    some = "SELECT v FROM {} WHERE k % 7 = 0 AND k NOT BETWEEN 20 AND 2200 ORDER BY k"
    wanted = [v for k, v in enumerate(expected) if k % 7 == 0 and not 20 <= k <= 2200]
    assert values_of(con.sql(some.format("source"))) == wanted

    theirs, ours = tmp_path / "theirs.parquet", tmp_path / "ours.parquet"
    pq.write_table(table, theirs, row_group_size=2300, data_page_size=512)
    assert values_of(con.sql(f"FROM '{theirs}'")) == expected
    assert values_of(con.sql(some.format(f"'{theirs}'"))) == wanted
    con.sql(f"COPY t TO '{ours}'")
    assert pq.read_table(ours)["v"].to_pylist() == expected


def sort_key(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return (0, tuple(sort_key(item) for item in value))
    return (1,) if value is None else (0, value)


@pytest.mark.parametrize("seed", range(30, 50))
def test_values_sort_and_group_item_by_item(con, seed):
    table = draw_table(seed, 200)
    con.register("t", table)
    ordered = sorted(table["v"].to_pylist(), key=sort_key)
    assert values_of(con.sql("SELECT v FROM t ORDER BY v")) == ordered
    present = [value for value in ordered if value is not None]
    assert con.sql("SELECT min(v), max(v), count(DISTINCT v) FROM t").fetchall() == [
        (present[0], present[-1], len({sort_key(value) for value in present}))
    ]


def test_every_layout_of_arrow_lists(con):
    words = pa.array(["a", None, "b", "a"]).dictionary_encode()
    table = pa.table(
        {
            "large": pa.array([[1, None], None], pa.large_list(pa.int8())),
            "view": pa.ListViewArray.from_arrays([2, 0], [1, 3], [1, 2, 3]),
            "coded": pa.ListArray.from_arrays([0, 3, 4], words),
            "fixed": pa.array([None, [1, None]], pa.list_(pa.float32(), 2)),
            "nulls": pa.array([[None], []]),
            "empty": pa.array([{}, None], pa.struct([])),
        }
    )
    con.register("t", table)
    assert con.sql("FROM t").arrow().to_pylist() == table.to_pylist()


def test_a_list_that_leaves_its_elements_is_an_error(con):
    offsets = pa.array([0, 9, 1], pa.int32()).buffers()[1]
    lists = pa.Array.from_buffers(
        pa.list_(pa.int64()), 2, [None, offsets], children=[pa.array([1])]
    )
    con.register("t", pa.table({"v": lists}))
    with pytest.raises(plait.Error, match="reaches outside its elements"):
        con.sql("FROM t")


def test_files_widen_their_nested_columns(con, tmp_path):
    pq.write_table(pa.table({"v": [[{"a": 1}]]}), tmp_path / "1.parquet")
    pq.write_table(pa.table({"v": [[{"b": "x", "a": 0.5}]]}), tmp_path / "2.parquet")
    assert values_of(con.sql(f"FROM '{tmp_path}/*.parquet'")) == [
        [{"a": 1.0, "b": None}],
        [{"a": 0.5, "b": "x"}],
    ]


def test_uuids_and_null_arrays_survive_parquet(con, tmp_path):
    ids = [uuid.UUID(int=n) for n in (0, 2**127 - 1, 2**127, 2**128 - 1)]
    con.sql("CREATE TABLE t (v UUID, l UUID[], a REAL[2])")
    for each in ids:
        con.sql(
            "INSERT INTO t VALUES ($1, [$1], $2)", [each, [1, 2] if each.int else None]
        )
    path = tmp_path / "ids.parquet"
    con.sql(f"COPY t TO '{path}'")
    assert pq.read_table(path, columns=["v"])["v"].to_pylist() == ids
    assert con.sql(f"FROM '{path}'").fetchall() == con.sql("FROM t").fetchall()
    above = con.sql(f"SELECT v FROM '{path}' WHERE v > $1", [ids[1]])
    assert values_of(above) == ids[2:]


def test_lists_and_dicts_are_parameters(con):
    assert con.sql("SELECT 2 = ANY ($1), $2", [[1, 2.5, None], []]).fetchall() == [
        (None, [])
    ]
    value = {"a": [[1], None], "b": {"c": "x"}}
    assert con.sql("SELECT $1, to_json($1)", [value]).fetchall() == [
        (value, json.dumps(value, separators=(",", ":")))
    ]
    with pytest.raises(plait.Error, match="cannot mix INTEGER and TEXT"):
        con.sql("SELECT $1", [[1, "a"]])
    endless = []
    endless.append(endless)
    with pytest.raises(plait.Error, match="nested"):
        con.sql("SELECT $1", [endless])


def test_results_carry_the_session_zone(con):
    con.sql("SET TimeZone = 'asia/tokyo'")
    result = con.sql("SELECT TIMESTAMPTZ '2024-01-01' AS v, [v]")
    zoned = pa.timestamp("us", "Asia/Tokyo")
    assert result.arrow().schema.types == [zoned, pa.list_(zoned)]
    value = result.fetchone()[0]
    assert value.isoformat() == "2024-01-01T00:00:00+09:00"
    assert value.tzinfo == zoneinfo.ZoneInfo("Asia/Tokyo")
