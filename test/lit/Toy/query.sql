-- RUN: plait %s --emit rel | plait-opt | FileCheck %s --check-prefix=REL
-- RUN: plait %s --emit llvm | FileCheck %s

CREATE FUNCTION wave LANGUAGE toy AS $$ def wave(x) { return sin(x) * x; } $$;
CREATE TABLE t AS SELECT * FROM (VALUES (1.0::DOUBLE), (2.0)) v(x);
SELECT sum(wave(x)) FROM t;

-- REL: sql.invoke @wave.{{.*}}(%{{.*}}) lengths [] : (!sql.double) -> !sql.double

-- The body lies in the pipeline's own function, a lane to a row.
-- CHECK-LABEL: define {{.*}} @pipeline_0(
-- CHECK-NOT:   define
-- CHECK:       call <[[N:[248]]] x double> @Sleef_sind[[N]]_u10(
