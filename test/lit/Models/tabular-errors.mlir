// RUN: plait-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{gives 2 rows for 1}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<2x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{attribute 'aggregate' must be sum, min or max}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "mean"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{attribute 'features' failed to satisfy constraint: i32 dense array}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i64: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{attribute 'thresholds' must hold 'f32', as the input does}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf64>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{has 2 'tests' for 1 'features'}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0, 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{has 1 'targets' for 2 'leaves'}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{has 3 among its 'features', which must lie in [0, 3)}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 3>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{has 6 among its 'tests', which must lie in [0, 6)}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 6>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{has 1 among its 'targets', which must lie in [0, 1)}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 1>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{has 1 among its 'roots', which must lie in [-3, 1)}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 1>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: -2>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>) {
  // expected-error @+1 {{leads from branch 0 to 0, which is not a later one}}
  %y = ai.tree_ensemble %x {
      roots = array<i32: 0>, features = array<i32: 2>, tests = array<i8: 0>, thresholds = dense<0.5> : tensor<1xf32>,
      nan_passes = array<i1: false>, if_true = array<i32: -1>, if_false = array<i32: 0>, leaves = array<i32: 0, 1>,
      targets = array<i32: 0, 0>, weights = dense<[1.0, 2.0]> : tensor<2xf32>, aggregate = "sum"}
      : (tensor<1x3xf32>) -> tensor<1x1xf32>
  return
}

// -----

func.func @f(%x: tensor<1x3xf32>, %fills: tensor<2xf32>) {
  // expected-error @+1 {{must have a fill for each place on the last axis}}
  %y = ai.fill_missing %x, %fills : (tensor<1x3xf32>, tensor<2xf32>) -> tensor<1x3xf32>
  return
}
