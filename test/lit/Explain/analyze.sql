-- RUN: plait --threads 2 %s | FileCheck %s --match-full-lines
-- RUN: not plait -c "CREATE TABLE t (a INT); EXPLAIN ANALYZE INSERT INTO t VALUES (1)" 2>&1 | FileCheck %s --check-prefix=CHANGE
-- CHANGE: EXPLAIN ANALYZE is implemented only for queries

CREATE TABLE t AS SELECT i AS a, i % 10 AS b FROM range(300000) r(i);

EXPLAIN ANALYZE SELECT b, count(*) FROM t WHERE a % 2 = 0 GROUP BY b ORDER BY b LIMIT 2;
-- CHECK:      Operator Estimate Rows Pipeline
-- CHECK-NEXT: Sort by b, keep first 2 2 2
-- CHECK-NEXT: └─ Group by b: count = count(*) 10 5 1
-- CHECK-NEXT:    └─ Filter a % 2 = 0 {{[0-9,]+}} 150,000 0
-- CHECK-NEXT:       └─ Scan t: a, b 300,000
-- CHECK-EMPTY:
-- CHECK-NEXT: Pipeline Time
-- CHECK-NEXT: 0: from t to an array of groups {{[0-9.]+}} ms
-- CHECK-NEXT: 1: from pipeline 0 to sorted rows {{[0-9.]+}} ms
-- CHECK-EMPTY:
-- CHECK-NEXT: Planning {{[0-9.]+}} ms, compiling {{[0-9.]+}} ms, running {{[0-9.]+}} ms

-- Rows add up over the rounds of a recursion.
EXPLAIN ANALYZE WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 10) FROM r;
-- CHECK:      {{.*}}Filter n < 10 {{[0-9,]+}} 9 1
