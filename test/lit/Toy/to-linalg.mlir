// RUN: plait-opt %s --toy-infer-shapes --convert-toy-to-linalg --kernel-fuse | FileCheck %s

// A number becomes an f64, and a product fuses into the sum that takes it.
// CHECK-LABEL: func.func @scaled_sum(
// CHECK-SAME:    %[[V:.*]]: tensor<8xf64> {{.*}}, %[[K:.*]]: f64) -> f64
// CHECK:         linalg.generic {{.*}} ["reduction"]} ins(%[[V]] : tensor<8xf64>)
// CHECK:           arith.mulf %in, %[[K]]
// CHECK-NEXT:      arith.addf {{.*}} fastmath<reassoc>
// CHECK-NOT:     linalg.generic
toy.func @scaled_sum(%v: tensor<8xf64>, %k: tensor<f64>) -> tensor<*xf64> {
  %0 = toy.mul %v, %k : (tensor<8xf64>, tensor<f64>) -> tensor<*xf64>
  %1 = toy.reduce sum %0 : (tensor<*xf64>) -> tensor<*xf64>
  toy.return %1 : tensor<*xf64>
}

// Fused under the broadcast, each exp would be computed four times.
// CHECK-LABEL: func.func @broadcast(
// CHECK:         math.exp
// CHECK-NEXT:    linalg.yield
// CHECK:         arith.addf
toy.func @broadcast(%v: tensor<8xf64>, %m: tensor<4x8xf64>) -> tensor<*xf64> {
  %0 = toy.map exp(%v) : (tensor<8xf64>) -> tensor<*xf64>
  %1 = toy.add %0, %m : (tensor<*xf64>, tensor<4x8xf64>) -> tensor<*xf64>
  toy.return %1 : tensor<*xf64>
}
