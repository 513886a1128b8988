-- RUN: sed 's|PLUGIN|%plugin|' %s > %t.sql
-- RUN: plait %t.sql --format csv | FileCheck %s --match-full-lines
-- RUN: plait %t.sql --emit rel | FileCheck %s --check-prefix=REL
-- RUN: plait %t.sql --emit llvm | FileCheck %s --check-prefix=FUSED

LOAD 'PLUGIN';
SELECT n, ease(n / 4.0) AS eased FROM range(5) r(n);

-- CHECK:      0,0
-- CHECK-NEXT: 1,0.15625
-- CHECK-NEXT: 2,0.5
-- CHECK-NEXT: 3,0.84375
-- CHECK-NEXT: 4,1

-- REL-DAG: sql.invoke @ease.
-- REL-DAG: hello.polynomial

-- The polynomial lies in the pipeline's own function, with a row in each lane.
-- FUSED-LABEL: define {{.*}} @pipeline_0(
-- FUSED-NOT:   define
-- FUSED:       fmul <{{[0-9]+}} x double>
