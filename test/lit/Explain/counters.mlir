// RUN: plait-opt %s --convert-rel-to-operate | plait-opt | FileCheck %s

// Only the operator that asks for it is counted.
// CHECK:     %[[BATCH:.*]] = operate.scanNext
// CHECK:     operate.countRows %[[BATCH]] in 3
// CHECK-NOT: operate.countRows
rel.query {
  %0 = rel.values [@a : !sql.integer] rows [["1" : !sql.integer]] {operate.counter = 3 : i32}
  %1 = rel.limit %0 to 1
  rel.output %1 [@a : !sql.integer] as ["a"]
}
