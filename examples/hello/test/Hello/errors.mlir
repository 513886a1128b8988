// RUN: hello-opt %s --split-input-file --verify-diagnostics
// RUN: not hello-opt %s
// RUN: not hello-opt %t.missing 2>&1 | FileCheck %s
// CHECK: error: cannot open input file

func.func @matrix(%coefficients: tensor<2x2xf64>, %x: f64) {
  // expected-error @+1 {{takes a vector of at least one coefficient, not 'tensor<2x2xf64>'}}
  %y = hello.polynomial %coefficients at %x : tensor<2x2xf64>
  return
}

// -----

func.func @empty(%coefficients: tensor<0xf64>, %x: f64) {
  // expected-error @+1 {{takes a vector of at least one coefficient}}
  %y = hello.polynomial %coefficients at %x : tensor<0xf64>
  return
}

// -----

func.func @another_shape() {
  // expected-error @+1 {{all of {value, result} have same type}}
  %0 = "hello.constant"() {value = dense<1.0> : tensor<2xf64>} : () -> tensor<3xf64>
  return
}
