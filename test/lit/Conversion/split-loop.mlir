// RUN: plait-opt %s --kernel-split-loop | FileCheck %s

// The outer loop is too short to balance threads.
// CHECK-LABEL: func.func @step(
// CHECK-SAME:    %{{.*}}: memref<i64>, %{{.*}}: memref<i64>) attributes {ai.extent = 100 : i64
// CHECK:         affine.for %{{.*}} = 0 to 3
// CHECK-NEXT:      affine.for %{{.*}} = %{{.*}} to %{{.*}} {
// CHECK-NEXT:        affine.for %{{.*}} = 0 to 500
func.func @step(%y: memref<3x100x500xf32>) attributes {ai.work = 150000} {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 100 {
      affine.for %k = 0 to 500 {
        affine.store %zero, %y[%i, %j, %k] : memref<3x100x500xf32>
      }
    }
  }
  return
}
