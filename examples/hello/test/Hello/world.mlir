// RUN: hello-opt %s | FileCheck %s --check-prefix=IR
// RUN: hello-opt %s -o %t.ll && lli %t.ll | FileCheck %s --match-full-lines

// IR: define i32 @main()
// IR: call i32 (ptr, ...) @printf(

// CHECK:      Hello, World!
// CHECK-NEXT: Hello, World!
func.func @main() {
  hello.world
  "hello.world"() : () -> ()
  return
}
