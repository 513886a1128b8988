// RUN: plait-opt %s --split-input-file --verify-diagnostics --toy-inline

// expected-error @+1 {{a struct holds tensors and structs, not 'i32'}}
!bad = !toy.struct<tensor<*xf64>, i32>

// -----

// expected-error @+1 {{takes tensors of f64 and structs, not 'tensor<?xf64>'}}
toy.func @f(%x: tensor<?xf64>) { toy.return }

// -----

toy.func @f(%x: tensor<2xf64>) -> tensor<3xf64> {
  // expected-error @+1 {{has operands ('tensor<2xf64>') where ('tensor<3xf64>') are expected}}
  toy.return %x : tensor<2xf64>
}

// -----

toy.func @f() {
  // expected-error @+1 {{calls @g, which is no toy.func}}
  toy.generic_call @g() : () -> ()
  toy.return
}

// -----

toy.func @f() {
  // expected-error @+1 {{recursion is not allowed}}
  toy.generic_call @f() : () -> ()
  toy.return
}

// -----

toy.func @f(%x: tensor<2x3xf64>) {
  // expected-error @+1 {{gives shape <3, 2>, not <2, 3>}}
  %0 = toy.transpose(%x : tensor<2x3xf64>) to tensor<2x3xf64>
  toy.return
}

// -----

toy.func @f(%x: tensor<f64>) {
  // expected-error @+1 {{has 1 operands, but pow takes 2}}
  %0 = toy.map pow(%x) : (tensor<f64>) -> tensor<f64>
  toy.return
}

// -----

toy.func @f() {
  // expected-error @+1 {{has a value that does not fit}}
  %0 = toy.struct_constant [1.0] : !toy.struct<tensor<*xf64>>
  toy.return
}

// -----

toy.func @f(%s: !toy.struct<tensor<*xf64>>) {
  // expected-error @+1 {{takes member 1 of 1}}
  %0 = toy.struct_access %s[1] : !toy.struct<tensor<*xf64>> -> tensor<*xf64>
  toy.return
}

// -----

toy.func @f(%x: tensor<f64>) {
  // expected-error @+1 {{has 1 names for 0 results}}
  toy.if %x ["a"] { toy.yield } else { toy.yield } : (tensor<f64>) -> ()
  toy.return
}

// -----

toy.func @f(%x: tensor<f64>) {
  // expected-error @+1 {{has region arguments () where ('tensor<f64>') are expected}}
  %0 = toy.while (%x) ["a"] {
    toy.yield %x : tensor<f64>
  } do {
    toy.yield %x : tensor<f64>
  } : (tensor<f64>) -> tensor<f64>
  toy.return
}
