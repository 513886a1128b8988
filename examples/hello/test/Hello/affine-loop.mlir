// RUN: hello-opt %s | lli | FileCheck %s --match-full-lines

// 2x² + 1 at 0, 1, 2 and 3.
// CHECK: 1.000000 3.000000 9.000000 19.000000
func.func @main() {
  %coefficients = hello.constant dense<[2.0, 0.0, 1.0]> : tensor<3xf64>
  %values = memref.alloc() : memref<4xf64>
  affine.for %i = 0 to 4 {
    %n = arith.index_cast %i : index to i64
    %x = arith.sitofp %n : i64 to f64
    %y = hello.polynomial %coefficients at %x : tensor<3xf64>
    affine.store %y, %values[%i] : memref<4xf64>
  }
  hello.print %values : memref<4xf64>
  memref.dealloc %values : memref<4xf64>
  return
}
