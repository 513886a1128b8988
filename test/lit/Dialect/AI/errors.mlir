// RUN: plait-opt %s --split-input-file --verify-diagnostics

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x4x3x3xf32>) {
  // expected-error @+1 {{attribute 'groups' failed to satisfy constraint: 64-bit signless integer}}
  %y = "ai.conv2d"(%a0, %a1) {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>, groups = 1 : i32}
      : (tensor<1x8x8x4xf32>, tensor<6x4x3x3xf32>) -> tensor<1x6x6x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x4x3x3xf32>) {
  // expected-error @+1 {{attribute 'strides' failed to satisfy constraint: i64 dense array}}
  %y = "ai.conv2d"(%a0, %a1) {strides = array<i32: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>, tensor<6x4x3x3xf32>) -> tensor<1x6x6x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x4x3x3xf32>) {
  // expected-error @+1 {{attribute 'dilations' failed to satisfy constraint}}
  %y = "ai.conv2d"(%a0, %a1) {strides = array<i64: 1, 1>, dilations = array<i64: 0, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>, tensor<6x4x3x3xf32>) -> tensor<1x6x6x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x4x3x3xf32>) {
  // expected-error @+1 {{cannot divide 4 channels and 6 filters into 4 groups}}
  %y = "ai.conv2d"(%a0, %a1) {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>, groups = 4}
      : (tensor<1x8x8x4xf32>, tensor<6x4x3x3xf32>) -> tensor<1x6x6x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x3x3x3xf32>) {
  // expected-error @+1 {{has filters of 3 channels for groups of 4}}
  %y = "ai.conv2d"(%a0, %a1) {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>, tensor<6x3x3x3xf32>) -> tensor<1x6x6x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x4x3x3xf32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{expects its bias to have the shape [6], not [4]}}
  %y = "ai.conv2d"(%a0, %a1, %a2) {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>, tensor<6x4x3x3xf32>, tensor<4xf32>) -> tensor<1x6x6x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x4x3x3xf32>) {
  // expected-error @+1 {{expects its result to have the shape [1, 6, 6, 6], not [1, 8, 8, 6]}}
  %y = "ai.conv2d"(%a0, %a1) {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>, tensor<6x4x3x3xf32>) -> tensor<1x8x8x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x4x9x3xf32>) {
  // expected-error @+1 {{has a window that does not fit the padded input}}
  %y = "ai.conv2d"(%a0, %a1) {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>, tensor<6x4x9x3xf32>) -> tensor<1x6x6x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<6x4x3x3xf32>) {
  // expected-error @+1 {{has a window, stride, dilation or pad past 2^30}}
  %y = "ai.conv2d"(%a0, %a1) {strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 9223372036854775807, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>, tensor<6x4x3x3xf32>) -> tensor<1x6x6x6xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>) {
  // expected-error @+1 {{expects its result to have the shape [1, 7, 7, 4]}}
  %y = "ai.max_pool"(%a0) {window = array<i64: 2, 2>, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>) {
  // expected-error @+1 {{has counted_pads that exceed its pads}}
  %y = "ai.avg_pool"(%a0) {window = array<i64: 2, 2>, strides = array<i64: 1, 1>, dilations = array<i64: 1, 1>, pads = array<i64: 0, 0, 0, 0>, counted_pads = array<i64: 1, 0, 0, 0>}
      : (tensor<1x8x8x4xf32>) -> tensor<1x7x7x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{attribute 'epsilon' failed to satisfy constraint: 32-bit float}}
  %y = "ai.batch_norm"(%a0, %a1, %a2) {epsilon = 1.0e-3 : f64}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{attribute 'axis' failed to satisfy constraint: 64-bit signless integer}}
  %y = "ai.batch_norm"(%a0, %a1, %a2) {epsilon = 1.0e-3 : f32, axis = 3 : i32}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{needs an epsilon that is finite and not negative}}
  %y = "ai.batch_norm"(%a0, %a1, %a2) {epsilon = -1.0 : f32}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{has the axis 4, but an input of rank 4}}
  %y = "ai.batch_norm"(%a0, %a1, %a2) {epsilon = 1.0e-3 : f32, axis = 4}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<8xf32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{expects its scale to have the shape [4], not [8]}}
  %y = "ai.batch_norm"(%a0, %a1, %a2) {epsilon = 1.0e-3 : f32}
      : (tensor<1x8x8x4xf32>, tensor<8xf32>, tensor<4xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<4xf32>, %a3: tensor<4xf32>, %a4: tensor<8xf32>) {
  // expected-error @+1 {{expects its variance to have the shape [4], not [8]}}
  %y = "ai.batch_norm"(%a0, %a1, %a2, %a3, %a4) {epsilon = 1.0e-3 : f32}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<8xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<4xf32>, %a3: tensor<4xf32>) {
  // expected-error @+1 {{takes both a mean and a variance, or neither}}
  %y = "ai.batch_norm"(%a0, %a1, %a2, %a3) {epsilon = 1.0e-3 : f32}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<4xf64>) {
  // expected-error @+1 {{requires the same element type}}
  %y = "ai.batch_norm"(%a0, %a1, %a2) {epsilon = 1.0e-3 : f32}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<4xf64>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<4xf32>) {
  // expected-error @+1 {{all of {input, result} have same type}}
  %y = "ai.batch_norm"(%a0, %a1, %a2) {epsilon = 1.0e-3 : f32}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<1x8x4x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<1x8x8x4xf32>, %a1: tensor<4xf32>, %a2: tensor<8xf32>) {
  // expected-error @+1 {{expects its offset to have the shape [4], not [8]}}
  %y = "ai.layer_norm"(%a0, %a1, %a2) {epsilon = 1.0e-3 : f32}
      : (tensor<1x8x8x4xf32>, tensor<4xf32>, tensor<8xf32>) -> tensor<1x8x8x4xf32>
  return
}

// -----

func.func @f(%a0: tensor<f32>) {
  // expected-error @+1 {{needs an input of at least one axis}}
  %y = "ai.softmax"(%a0)
      : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a0: tensor<2x3xf32>, %a1: tensor<4x5xf32>) {
  // expected-error @+1 {{cannot multiply [2, 3] by [4, 5]}}
  %y = "ai.matmul"(%a0, %a1)
      : (tensor<2x3xf32>, tensor<4x5xf32>) -> tensor<2x5xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{cannot reshape [4] to [2, 3]}}
  %y = "ai.reshape"(%a0)
      : (tensor<4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{needs the name of a kernel}}
  %y = "ai.custom_op"(%a0) {kernel = ""}
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a0: tensor<4xf32>) {
  // expected-error @+1 {{cannot hand a kernel the attribute "sizes"}}
  %y = "ai.custom_op"(%a0) {kernel = "k", sizes = [1 : i32, 2 : i64]}
      : (tensor<4xf32>) -> tensor<4xf32>
  return
}
