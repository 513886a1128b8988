// RUN: plait-opt %s --kernel-pin-buffers --kernel-vectorize-rows=lanes=4 | FileCheck %s

// CHECK-LABEL: func.func @branch(
// CHECK-SAME:    memref<4xf64>, %{{.*}}: memref<4xf64> {kernel.result})
// CHECK:         %[[TAKEN:.*]] = arith.cmpf ogt, {{.*}} : vector<4xf64>
// CHECK:         %[[ANY:.*]] = vector.reduction <or>
// CHECK:         %[[THEN:.*]] = scf.if %[[ANY]]
// CHECK-NEXT:      math.log %{{.*}} : vector<4xf64>
// CHECK:         arith.select %[[TAKEN]], %[[THEN]]
func.func @branch(%x: f64) -> f64 {
  %zero = arith.constant 0.0 : f64
  %positive = arith.cmpf ogt, %x, %zero : f64
  %y = scf.if %positive -> f64 {
    %log = math.log %x : f64
    scf.yield %log : f64
  } else {
    scf.yield %zero : f64
  }
  return %y : f64
}

// The counter stays a scalar inside, while each lane keeps its own last value.
// CHECK-LABEL: func.func @count(
// CHECK:         scf.while {{.*}} : (f64, vector<4xi1>, vector<4xf64>)
// CHECK:           arith.select
// CHECK:           vector.reduction <or>
// CHECK:           call @kernel.poll()
// CHECK:           arith.addf {{.*}} : f64
func.func @count(%limit: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %n = scf.while (%i = %one) : (f64) -> f64 {
    %more = arith.cmpf olt, %i, %limit : f64
    scf.condition(%more) %i : f64
  } do {
  ^bb0(%i: f64):
    %next = arith.addf %i, %one : f64
    scf.yield %next : f64
  }
  return %n : f64
}

// CHECK-LABEL: func.func @wide(
// CHECK-NOT:     vector
func.func @wide(%v: memref<100xf64>) -> f64 {
  %0 = arith.constant 0 : index
  %x = memref.load %v[%0] : memref<100xf64>
  return %x : f64
}

// Asked for, lanes serve a wide tensor too. Each reads its own row at its own index.
// CHECK-LABEL: func.func @asked(
// CHECK-SAME:    memref<100x4xf64>
// CHECK:         vector.gather {{.*}} : memref<100x4xf64>, vector<4xi32>, vector<4xi1>, vector<4xf64>
func.func @asked(%v: memref<100xf64>, %at: i32) -> f64 attributes {kernel.lanes = 4} {
  %i = arith.index_cast %at : i32 to index
  %x = memref.load %v[%i] : memref<100xf64>
  return %x : f64
}

// CHECK-LABEL: func.func @strings_go_by_lane(
// CHECK:         scf.for
// CHECK:           arith.trunci %{{.*}} : i128 to i32
// CHECK:         arith.addi %{{.*}} : vector<4xi32>
func.func @strings_go_by_lane(%text: i128) -> i32 {
  %length = arith.trunci %text : i128 to i32
  %twice = arith.addi %length, %length : i32
  return %twice : i32
}
