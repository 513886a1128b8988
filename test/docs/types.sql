CREATE TABLE t AS SELECT 1 AS n, [1, 2, 3] AS list, {'x': 1, 'y': 2} AS point, MAP {'k': 1} AS map;
CREATE TABLE posts AS SELECT 1 AS id, ['a', 'b'] AS tags;
CREATE TABLE events AS SELECT '{"user": {"name": "a"}, "tags": ["b"], "size": 3}'::JSON AS doc,
  TIMESTAMPTZ '2026-01-01 12:00' AS ts;
