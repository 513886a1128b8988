-- Which pipelines each operator becomes. Every plan must also reprint exactly.
-- RUN: split-file %s %t
-- DEFINE: %{name} =
-- DEFINE: %{check} = cat %t/tables %t/%{name} > %t/%{name}.sql \
-- DEFINE:   && plait --emit rel %t/%{name}.sql > %t/rel && plait-opt %t/rel | diff - %t/rel \
-- DEFINE:   && plait --emit mlir-llvm %t/%{name}.sql > %t/llvm && plait-opt %t/llvm | diff - %t/llvm \
-- DEFINE:   && plait --emit operate %t/%{name}.sql > %t/operate && plait-opt %t/operate | diff - %t/operate \
-- DEFINE:   && plait-opt %t/operate --operate-push-filters | plait-opt | FileCheck %t/%{name}
-- REDEFINE: %{name} = join
-- RUN: %{check}
-- REDEFINE: %{name} = outer
-- RUN: %{check}
-- REDEFINE: %{name} = not-in
-- RUN: %{check}
-- REDEFINE: %{name} = band
-- RUN: %{check}
-- REDEFINE: %{name} = dense
-- RUN: %{check}
-- REDEFINE: %{name} = hashed
-- RUN: %{check}
-- REDEFINE: %{name} = window
-- RUN: %{check}
-- REDEFINE: %{name} = recursion
-- RUN: %{check}

//--- tables
CREATE TABLE small AS SELECT * FROM (VALUES (1, 'a'), (NULL, 'b'), (3, 'c')) v(k, name);
CREATE TABLE large AS SELECT i::int AS id, i % 7 AS k, i / 3.0 AS x FROM range(5000) t(i);

//--- join
SELECT name, x FROM small JOIN large ON small.k = large.id;
-- The build side's keys also filter the probe side's scan.
-- CHECK: func.func @pipeline_0
-- CHECK:   table = "small"
-- CHECK:   operate.hashJoinSource
-- CHECK: func.func @pipeline_1
-- CHECK:   operate.scanInit(%join) {{.*}}join_fields = array<i32: 0>, join_keys = array<i32: 0>, table = "large"
-- CHECK:   operate.hashJoinProbe inner
-- CHECK:   operate.bufferSource

//--- outer
SELECT name, x FROM small LEFT JOIN large ON small.k = large.id;
-- The rows without a partner come last, through a pipeline of their own.
-- CHECK: flagged true
-- CHECK: operate.hashJoinProbe inner
-- CHECK: func.func @pipeline_2
-- CHECK:   operate.hashJoinSink
-- CHECK:   sql.constant null
-- CHECK: operate.run @pipeline_2({{.*}} continues

//--- not-in
SELECT count(*) FROM large WHERE id NOT IN (SELECT k FROM small);
-- CHECK: operate.hashJoinProbe in(

//--- band
SELECT count(*) FROM large a JOIN large b ON b.x BETWEEN a.x - 1 AND a.x + 1;
-- CHECK: keys [] {{.*}} ranks [@rank{{.*}}, @rank

//--- dense
SELECT k, count(*), count(id) FROM large GROUP BY k ORDER BY 2 LIMIT 3;
-- Both counts share an accumulator, and the sort's buffer is the result.
-- CHECK:     values [{{[^]]*}}]> by count]>
-- CHECK:     operate.groupAggregateInit(%{{.*}}) {dense}
-- CHECK:     operate.bufferInit(%{{.*}}) {limit = 3 : i64, order =
-- CHECK-NOT: operate.bufferSink

//--- hashed
SELECT x, var_pop(id) FROM large GROUP BY x;
-- CHECK: by kernel of "moment"
-- CHECK: operate.groupAggregateInit(%{{.*}}) -> !operate
-- CHECK: operate.groupAggregateMerge

//--- window
SELECT sum(x) OVER (PARTITION BY k ORDER BY id RANGE 2 PRECEDING), random(), unnest([id]) FROM large;
-- CHECK-DAG: operate.windowInit(%{{.*}}"sum"{{.*}} groups [@{{.*}}, 0] of @{{.*}}partition = 1
-- CHECK-DAG: operate.draw
-- CHECK-DAG: operate.expand

//--- recursion
WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT id + 1 FROM r JOIN large ON n = id) SELECT count(*) FROM r;
-- The table is built once, before the rounds.
-- CHECK:      operate.plan
-- CHECK:        operate.run {{.*}} -> !operate.hashjoincontext
-- CHECK-NEXT:   operate.iterate {{.*}}{distinct}
-- CHECK-NEXT:   ^bb0
-- CHECK-NEXT:     operate.run
-- CHECK-NEXT:     operate.next
