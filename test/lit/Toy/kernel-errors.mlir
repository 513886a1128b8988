// RUN: plait-opt %s --split-input-file --verify-diagnostics --convert-kernel-to-llvm

// expected-error @+1 {{is no row function; run kernel-pin-buffers}}
func.func @f(%x: f64) { return }

// -----

func.func @f(%x: memref<4xf64>) {
  // expected-error @+1 {{gives a memref that is not pinned}}
  %0 = memref.cast %x : memref<4xf64> to memref<?xf64>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{together they may take 8 GiB}}
  %0 = memref.alloc() : memref<2000000000xf64>
  return
}

// -----

// expected-error @+1 {{must define exactly one function}}
module {}
