// RUN: hello-opt %s --canonicalize | hello-opt --cse | FileCheck %s
// RUN: hello-opt %s --canonicalize --hello-to-affine | FileCheck %s --check-prefix=LOWERED

// An unused constant goes, and a print stays.
// CHECK-LABEL: func.func @main()
// CHECK-NEXT:    %[[V:.*]] = hello.constant dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf64>
// CHECK-NEXT:    hello.print %[[V]] : tensor<2xf64>

// LOWERED:      %[[M:.*]] = memref.get_global @constant : memref<2xf64>
// LOWERED-NEXT: hello.print %[[M]] : memref<2xf64>
// LOWERED:      memref.global "private" constant @constant : memref<2xf64> = dense<[1.000000e+00, 2.000000e+00]>
func.func @main() {
  %unused = hello.constant dense<7.0> : tensor<4xf64>
  %vector = hello.constant dense<[1.0, 2.0]> : tensor<2xf64>
  hello.print %vector : tensor<2xf64>
  return
}
