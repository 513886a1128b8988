// RUN: plait-opt %s --ai-select-kernels | FileCheck %s --check-prefix=KERNELS
// RUN: plait-opt %s --convert-ai-to-linalg | FileCheck %s --check-prefix=LOOPS
// RUN: plait-opt %s --convert-ai-to-linalg=keep-reshapes --kernel-fuse --ai-drop-unused --ai-outline-steps | FileCheck %s --check-prefix=STEPS

#id = affine_map<(i, j) -> (i, j)>

// KERNELS-LABEL: func.func @layer(
// KERNELS-NEXT:    %[[Y:.*]] = ai.custom_op "plait.matmul"(%arg0, %arg1, %arg2)
// KERNELS-SAME:      bias = 2 : i64, least = 0.000000e+00 : f64
// KERNELS-SAME:      rhs_order = array<i64: 1, 0>
// KERNELS-NEXT:    ai.reshape %[[Y]]

// LOOPS-LABEL: func.func @layer(
// LOOPS-NOT:     {{ai\.|linalg.transpose}}
// LOOPS:         scf.for
// LOOPS:           arith.addf %{{.*}} fastmath<reassoc,contract>
// LOOPS-NOT:     ai.

// The product, the bias and the clamp are one step, which threads may share.
// STEPS-LABEL: func.func @layer(
// STEPS-NEXT:    %[[T:.*]] = call @step_0(%arg1)
// STEPS-NEXT:    %[[Y:.*]] = call @step_1(%arg2, %arg0, %[[T]])
// STEPS-NEXT:    ai.reshape %[[Y]]
// STEPS:       func.func private @step_1({{.*}} attributes {ai.work =
// STEPS:         linalg.generic
// STEPS-NOT:     linalg.generic
// STEPS:         arith.maximumf
func.func @layer(%x: tensor<64x32xf32>, %w: tensor<16x32xf32>, %bias: tensor<16xf32>) -> tensor<1024xf32> {
  %zero = arith.constant 0.0 : f32
  %tall = tensor.empty() : tensor<32x16xf32>
  %empty = tensor.empty() : tensor<64x16xf32>
  %t = linalg.transpose ins(%w : tensor<16x32xf32>) outs(%tall : tensor<32x16xf32>) permutation = [1, 0]
  %product = ai.matmul %x, %t : (tensor<64x32xf32>, tensor<32x16xf32>) -> tensor<64x16xf32>
  %sum = linalg.generic {indexing_maps = [#id, affine_map<(i, j) -> (j)>, #id], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<64x16xf32>, tensor<16xf32>) outs(%empty : tensor<64x16xf32>) {
  ^bb0(%e: f32, %b: f32, %out: f32):
    %s = arith.addf %e, %b : f32
    linalg.yield %s : f32
  } -> tensor<64x16xf32>
  %relu = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%sum : tensor<64x16xf32>) outs(%empty : tensor<64x16xf32>) {
  ^bb0(%e: f32, %out: f32):
    %m = arith.maximumf %e, %zero : f32
    linalg.yield %m : f32
  } -> tensor<64x16xf32>
  %flat = ai.reshape %relu : (tensor<64x16xf32>) -> tensor<1024xf32>
  return %flat : tensor<1024xf32>
}
