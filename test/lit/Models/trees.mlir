// RUN: plait-opt %s | plait-opt --convert-ai-to-linalg | FileCheck %s

// `x <= 0.5` becomes `-x >= -0.5`. A row that passes it loses the first exit.
// CHECK-LABEL: func.func @in_lanes(
// CHECK-DAG:     arith.constant dense<-1.000000e+00> : tensor<1xf32>
// CHECK-DAG:     arith.constant dense<-5.000000e-01> : tensor<1xf32>
// CHECK-DAG:     arith.constant dense<2147483647> : tensor<1xi32>
// CHECK-DAG:     arith.constant dense<[2.000000e+00, 1.000000e+00]> : tensor<2xf32>
// CHECK:         math.ctlz
// CHECK-NOT:     scf.while
func.func @in_lanes(%x: tensor<1x3xf32>) -> tensor<1x1xf32> attributes {kernel.lanes = 8} {
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

// CHECK-LABEL: func.func @one_row_walks(
// CHECK:         scf.while
func.func @one_row_walks(%x: tensor<1x3xf32>) -> tensor<1x1xf32> {
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}
