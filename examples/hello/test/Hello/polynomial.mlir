// RUN: hello-opt %s --canonicalize --hello-to-affine | FileCheck %s

// CHECK-LABEL: func.func @any(
// CHECK-SAME:      %[[C:.*]]: memref<3xf64>, %[[X:.*]]: f64)
// CHECK-NEXT:    %[[FIRST:.*]] = affine.load %[[C]][0]
// CHECK-NEXT:    affine.for %[[I:.*]] = 1 to 3 iter_args(%[[SUM:.*]] = %[[FIRST]])
// CHECK-NEXT:      %[[NEXT:.*]] = affine.load %[[C]][%[[I]]]
// CHECK-NEXT:      %[[SCALED:.*]] = arith.mulf %[[SUM]], %[[X]]
// CHECK-NEXT:      arith.addf %[[SCALED]], %[[NEXT]]
func.func @any(%coefficients: tensor<3xf64>, %x: f64) -> f64 {
  %y = hello.polynomial %coefficients at %x : tensor<3xf64>
  return %y : f64
}

// CHECK-LABEL: func.func @degree_zero(
// CHECK-NEXT:    %[[Y:.*]] = arith.constant 4.000000e+00 : f64
// CHECK-NEXT:    return %[[Y]]
func.func @degree_zero(%x: f64) -> f64 {
  %coefficients = hello.constant dense<4.0> : tensor<1xf64>
  %y = hello.polynomial %coefficients at %x : tensor<1xf64>
  return %y : f64
}

// CHECK-LABEL: func.func @degree_one(
// CHECK:         affine.for
func.func @degree_one(%x: f64) -> f64 {
  %coefficients = hello.constant dense<4.0> : tensor<2xf64>
  %y = hello.polynomial %coefficients at %x : tensor<2xf64>
  return %y : f64
}
