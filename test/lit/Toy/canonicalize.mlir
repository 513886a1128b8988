// RUN: plait-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @transposes_cancel(
// CHECK-NEXT:    toy.return %arg0
toy.func @transposes_cancel(%x: tensor<*xf64>) -> tensor<*xf64> {
  %0 = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %1 = toy.transpose(%0 : tensor<*xf64>) to tensor<*xf64>
  toy.return %1 : tensor<*xf64>
}

// CHECK-LABEL: @reshapes_merge(
// CHECK-NEXT:    %0 = toy.reshape(%arg0 : tensor<6xf64>) to tensor<3x2xf64>
// CHECK-NEXT:    toy.return %0, %arg0
toy.func @reshapes_merge(%x: tensor<6xf64>) -> (tensor<3x2xf64>, tensor<6xf64>) {
  %0 = toy.reshape(%x : tensor<6xf64>) to tensor<2x3xf64>
  %1 = toy.reshape(%0 : tensor<2x3xf64>) to tensor<3x2xf64>
  %2 = toy.reshape(%0 : tensor<2x3xf64>) to tensor<6xf64>
  toy.return %1, %2 : tensor<3x2xf64>, tensor<6xf64>
}

// CHECK-LABEL: @constants_reshape(
// CHECK-NEXT:    toy.constant dense<{{.*}}> : tensor<2x1xf64>
// CHECK-NEXT:    toy.print
toy.func @constants_reshape() {
  %0 = toy.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %1 = toy.reshape(%0 : tensor<2xf64>) to tensor<2x1xf64>
  toy.print %1 : tensor<2x1xf64>
  toy.return
}

!inner = !toy.struct<tensor<*xf64>>

// CHECK-LABEL: @members_fold(
// CHECK-NEXT:    toy.constant dense<4.000000e+00> : tensor<2xf64> -> tensor<*xf64>
// CHECK-NEXT:    toy.print
toy.func @members_fold() {
  %0 = toy.struct_constant [[dense<4.0> : tensor<2xf64>], dense<1.0> : tensor<f64>]
      : !toy.struct<!inner, tensor<*xf64>>
  %1 = toy.struct_access %0[0] : !toy.struct<!inner, tensor<*xf64>> -> !inner
  %2 = toy.struct_access %1[0] : !inner -> tensor<*xf64>
  toy.print %2 : tensor<*xf64>
  toy.return
}
