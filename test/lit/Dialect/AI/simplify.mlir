// RUN: plait-opt %s --ai-fold-constants --ai-sink-transposes --ai-drop-unused --ai-fold-batch-norm --canonicalize | FileCheck %s

#id = affine_map<(i) -> (i)>
#id2 = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: func.func @constants_fold(
// CHECK-NEXT:    %[[ALL:.*]] = arith.constant dense<[1, 5, 11, 1, 2, 3]>
// CHECK-NEXT:    return %[[ALL]]
func.func @constants_fold() -> tensor<6xi64> {
  %x = arith.constant dense<[1, 2, 3]> : tensor<3xi64>
  %empty = tensor.empty() : tensor<3xi64>
  %y = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%x : tensor<3xi64>) outs(%empty : tensor<3xi64>) {
  ^bb0(%e: i64, %out: i64):
    %i = linalg.index 0 : index
    %place = arith.index_cast %i : index to i64
    %square = arith.muli %e, %e : i64
    %sum = arith.addi %square, %place : i64
    linalg.yield %sum : i64
  } -> tensor<3xi64>
  %all = tensor.concat dim(0) %y, %x : (tensor<3xi64>, tensor<3xi64>) -> tensor<6xi64>
  return %all : tensor<6xi64>
}

// CHECK-LABEL: func.func @transposes_cancel(
// CHECK-NOT:     linalg.transpose
// CHECK:         %[[SUM:.*]] = linalg.generic {{.*}} ins(%arg0, %arg1 : tensor<2x3xf32>, tensor<2xf32>)
// CHECK-NOT:     linalg.transpose
// CHECK:         return %[[SUM]]
func.func @transposes_cancel(%x: tensor<2x3xf32>, %bias: tensor<2xf32>) -> tensor<2x3xf32> {
  %tall = tensor.empty() : tensor<3x2xf32>
  %wide = tensor.empty() : tensor<2x3xf32>
  %t = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%tall : tensor<3x2xf32>) permutation = [1, 0]
  %sum = linalg.generic {indexing_maps = [#id2, affine_map<(i, j) -> (j)>, #id2], iterator_types = ["parallel", "parallel"]}
      ins(%t, %bias : tensor<3x2xf32>, tensor<2xf32>) outs(%tall : tensor<3x2xf32>) {
  ^bb0(%e: f32, %b: f32, %out: f32):
    %s = arith.addf %e, %b : f32
    linalg.yield %s : f32
  } -> tensor<3x2xf32>
  %y = linalg.transpose ins(%sum : tensor<3x2xf32>) outs(%wide : tensor<2x3xf32>) permutation = [1, 0]
  return %y : tensor<2x3xf32>
}

// The factor is 6 / sqrt(4), and the bias (0 - 1) * 3 + 10.
// CHECK-LABEL: func.func @batch_norm_folds(
// CHECK-DAG:     %[[FILTER:.*]] = arith.constant dense<1.500000e+01> : tensor<1x1x1x1xf32>
// CHECK-DAG:     %[[BIAS:.*]] = arith.constant dense<7.000000e+00> : tensor<1xf32>
// CHECK:         %[[Y:.*]] = ai.conv2d %arg0, %[[FILTER]], %[[BIAS]]
// CHECK-NEXT:    return %[[Y]]
func.func @batch_norm_folds(%x: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  %w = arith.constant dense<5.0> : tensor<1x1x1x1xf32>
  %scale = arith.constant dense<6.0> : tensor<1xf32>
  %offset = arith.constant dense<10.0> : tensor<1xf32>
  %mean = arith.constant dense<1.0> : tensor<1xf32>
  %variance = arith.constant dense<4.0> : tensor<1xf32>
  %0 = ai.conv2d %x, %w {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x2x2x1xf32>, tensor<1x1x1x1xf32>) -> tensor<1x2x2x1xf32>
  %1 = ai.batch_norm %0, %scale, %offset, %mean, %variance {epsilon = 0.0 : f32}
      : (tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  return %1 : tensor<1x2x2x1xf32>
}

// CHECK-LABEL: func.func @unused_check_goes(
// CHECK-NEXT:    return
func.func @unused_check_goes(%x: tensor<2xi1>) {
  %y = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%x : tensor<2xi1>) {
  ^bb0(%e: i1):
    cf.assert %e, "never seen"
    linalg.yield %e : i1
  } -> tensor<2xi1>
  return
}
