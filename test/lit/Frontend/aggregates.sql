-- RUN: plait --emit rel %s | FileCheck %s

-- Equal aggregates are computed once, and ORDER BY with LIMIT is one operator.
CREATE TABLE t AS SELECT * FROM (VALUES (1, 2), (3, NULL), (1, 4)) v(k, x);

SELECT k, sum(x), avg(t.x), count(X) FROM t
GROUP BY k HAVING sum(x) > 0 ORDER BY sum(x) DESC LIMIT 2;

-- CHECK: rel.aggregate {{.*}} by [@k : !sql.integer]
-- CHECK-SAME: [@sum : !sql.bigint = sum(@x : !sql.integer), @count : !sql.bigint = count(@x : !sql.integer)]
-- CHECK: rel.sort {{.*}} by [@sum : !sql.bigint desc nulls_first] limit 2
-- CHECK-NOT: rel.limit
