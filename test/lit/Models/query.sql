-- RUN: cd %S/../../sql/models/Inputs
-- RUN: plait %s --emit rel | plait-opt | FileCheck %s --check-prefixes=IR,REL
-- RUN: plait %s --emit operate | plait-opt | FileCheck %s --check-prefixes=IR,OPERATE
-- RUN: plait %s --emit operate | plait-opt --lower-kernels --convert-operate-to-llvm | FileCheck %s --check-prefix=LOWERED
-- RUN: plait %s --emit llvm | FileCheck %s

CREATE FUNCTION score FROM 'scaled_logistic.onnx';
CREATE FUNCTION wave LANGUAGE toy AS $$ def wave(x) { return sin(x) * x; } $$;
CREATE TABLE t AS SELECT * FROM (VALUES (1.0::DOUBLE), (2.0)) v(x);
SELECT sum(score(wave(x)).probabilities[2]) FROM t;

-- The label is not read, so the model does not give it.
-- IR-DAG:      toy.func @wave.
-- IR-DAG:      func.func @score.{{.*}}) -> tensor<1x2xf32> attributes
-- IR-DAG:      ai.matmul
-- IR-DAG:      sql.invoke @score.
-- REL-DAG:     rel.scan
-- OPERATE-DAG: operate.scanInit

-- LOWERED-DAG: llvm.call @score.
-- LOWERED-DAG: llvm.call @wave.

-- Both lie in the pipeline's own function, and no struct is built.
-- CHECK-NOT:   define
-- CHECK:       define {{.*}} @pipeline_0(
-- CHECK-NOT:   {{define|plaitPackTensors}}
-- CHECK-DAG:   call <{{[0-9]+}} x double> @Sleef_sind
-- CHECK-DAG:   call <{{[0-9]+}} x float> @Sleef_expf
-- CHECK-NOT:   plaitPackTensors
-- CHECK:       define {{.*}} @merge_0(
