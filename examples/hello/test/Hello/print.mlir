// RUN: hello-opt %s | lli | FileCheck %s --match-full-lines

func.func private @show(%matrix: tensor<2x3xf64>) -> tensor<2x3xf64> {
  hello.print %matrix : tensor<2x3xf64>
  return %matrix : tensor<2x3xf64>
}

func.func @main() {
  // CHECK: 5.500000
  %number = hello.constant dense<5.5> : tensor<f64>
  hello.print %number : tensor<f64>

  // CHECK-NEXT: 1.000000 2.000000 3.000000
  // CHECK-NEXT: 4.000000 5.000000 6.000000
  %matrix = hello.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf64>
  func.call @show(%matrix) : (tensor<2x3xf64>) -> tensor<2x3xf64>

  // CHECK-NEXT: -1.000000 -1.000000
  // CHECK-NEXT: -1.000000 -1.000000
  // CHECK-EMPTY:
  %cube = "hello.constant"() {value = dense<-1.0> : tensor<2x1x2xf64>} : () -> tensor<2x1x2xf64>
  "hello.print"(%cube) : (tensor<2x1x2xf64>) -> ()
  return
}
