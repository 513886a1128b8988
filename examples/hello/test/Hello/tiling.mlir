// RUN: hello-opt %s --affine-loop-tile=tile-size=2 -o %t.mlir
// RUN: FileCheck %s --check-prefix=TILED < %t.mlir
// Tiled or not, the program prints the same.
// RUN: hello-opt %s | lli | FileCheck %s --match-full-lines
// RUN: hello-opt %t.mlir | lli | FileCheck %s --match-full-lines

memref.global "private" constant @input : memref<3x4xf64> =
    dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [9.0, 10.0, 11.0, 12.0]]>

// TILED:      affine.for %{{.*}} = 0 to 3 step 2
// TILED-NEXT:   affine.for %{{.*}} = 0 to 4 step 2
// TILED-NEXT:     affine.for %{{.*}} to min #map
// TILED-NEXT:       affine.for %{{.*}} to #map

// CHECK:      1.000000 5.000000 9.000000
// CHECK-NEXT: 2.000000 6.000000 10.000000
// CHECK-NEXT: 3.000000 7.000000 11.000000
// CHECK-NEXT: 4.000000 8.000000 12.000000
func.func @main() {
  %input = memref.get_global @input : memref<3x4xf64>
  %transposed = memref.alloca() : memref<4x3xf64>
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      %x = affine.load %input[%i, %j] : memref<3x4xf64>
      affine.store %x, %transposed[%j, %i] : memref<4x3xf64>
    }
  }
  hello.print %transposed : memref<4x3xf64>
  return
}
