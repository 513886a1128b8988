// RUN: plait-opt %s | plait-opt | FileCheck %s
// RUN: plait-opt %s --mlir-print-op-generic | plait-opt | FileCheck %s

// CHECK-LABEL: func.func @layers(
// CHECK: ai.conv2d %{{.*}} {dilations = array<i64: 1, 1>, groups = 2 : i64, pads = array<i64: 1, 1, 1, 1>, strides = array<i64: 2, 2>}
// CHECK: ai.max_pool %{{.*}} -> tensor<1x2x2x6xf32>
// CHECK: ai.avg_pool %{{.*}} {counted_pads = array<i64: 1, 0, 0, 0>,
func.func @layers(%x: tensor<1x8x8x4xf32>, %w: tensor<6x2x3x3xf32>, %b: tensor<6xf32>) {
  %0 = ai.conv2d %x, %w, %b {strides = array<i64: 2, 2>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 1, 1, 1>, groups = 2}
      : (tensor<1x8x8x4xf32>, tensor<6x2x3x3xf32>, tensor<6xf32>) -> tensor<1x4x4x6xf32>
  %1 = ai.max_pool %0 {window = array<i64: 2, 2>, strides = array<i64: 2, 2>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x4x4x6xf32>) -> tensor<1x2x2x6xf32>
  %2 = ai.avg_pool %1 {window = array<i64: 2, 2>, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 1, 0, 0, 0>, counted_pads = array<i64: 1, 0, 0, 0>}
      : (tensor<1x2x2x6xf32>) -> tensor<1x2x1x6xf32>
  return
}

// CHECK-LABEL: func.func @norms(
// CHECK: ai.batch_norm %arg0, %arg1, %arg2 {epsilon = 1.000000e-03 : f32}
// CHECK: ai.batch_norm %arg0, %arg3, %arg3, %arg3, %arg3 {axis = 1 : i64, epsilon
// CHECK: ai.layer_norm
// CHECK: ai.softmax
func.func @norms(%x: tensor<1x224x224x3xf32>, %scale: tensor<3xf32>, %offset: tensor<3xf32>, %v: tensor<224xf32>) {
  %y = "ai.batch_norm"(%x, %scale, %offset) {epsilon = 1.0e-3 : f32}
      : (tensor<1x224x224x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x224x224x3xf32>
  %0 = ai.batch_norm %x, %v, %v, %v, %v {epsilon = 1.0e-3 : f32, axis = 1}
      : (tensor<1x224x224x3xf32>, tensor<224xf32>, tensor<224xf32>, tensor<224xf32>, tensor<224xf32>) -> tensor<1x224x224x3xf32>
  %1 = ai.layer_norm %x, %scale, %offset {epsilon = 1.0e-5 : f32}
      : (tensor<1x224x224x3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<1x224x224x3xf32>
  %2 = ai.softmax %v : (tensor<224xf32>) -> tensor<224xf32>
  return
}

// CHECK-LABEL: func.func @custom(
// CHECK: ai.custom_op "blur"(%arg0, %arg1) {algorithm = "fast", scale = 2.000000e+00 : f32, tile_size = dense<16> : tensor<2xi32>}
func.func @custom(%x: tensor<8x8xf32>, %radius: i32) {
  %y:2 = ai.custom_op "blur"(%x, %radius) {algorithm = "fast", tile_size = dense<[16, 16]> : tensor<2xi32>, scale = 2.0 : f32}
      : (tensor<8x8xf32>, i32) -> (tensor<8x8xf32>, f32)
  return
}
