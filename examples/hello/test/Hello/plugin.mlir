// RUN: plait-opt %s --load-dialect-plugin=%plugin | FileCheck %s
// RUN: plait-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(hello-to-affine)' | FileCheck %s --check-prefix=LOWERED
// RUN: not plait-opt %s

// CHECK:   hello.polynomial %{{.*}} at %{{.*}} : tensor<3xf64>
// LOWERED: affine.for
func.func @any(%coefficients: tensor<3xf64>, %x: f64) -> f64 {
  %y = hello.polynomial %coefficients at %x : tensor<3xf64>
  return %y : f64
}
