// RUN: hello-opt %s | lli | FileCheck %s --match-full-lines

#upto = affine_map<(i) -> (i + 1)>
#position = affine_map<(i, j) -> (3 * i + j)>

memref.global "private" @triangle : memref<3x3xf64> = dense<0.0>

// Numbers a lower triangle, and stores its rows from the bottom up.
// CHECK:      6.000000 7.000000 8.000000
// CHECK-NEXT: 3.000000 4.000000 0.000000
// CHECK-NEXT: 0.000000 0.000000 0.000000
func.func @main() {
  %triangle = memref.get_global @triangle : memref<3x3xf64>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to #upto(%i) {
      %position = affine.apply #position(%i, %j)
      %n = arith.index_cast %position : index to i64
      %x = arith.sitofp %n : i64 to f64
      affine.store %x, %triangle[2 - %i, %j] : memref<3x3xf64>
    }
  }
  hello.print %triangle : memref<3x3xf64>
  return
}
