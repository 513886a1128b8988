// RUN: plait-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: !sql.double) {
  // expected-error @+1 {{calls @missing, which is no kernel}}
  %0 = sql.invoke @missing(%x) lengths [] : (!sql.double) -> !sql.double
  return
}

// -----

module @k attributes {kernel.errors = [], kernel.scratch_bytes = 0} {}

func.func @argument(%x: !sql.date) {
  // expected-error @+1 {{cannot pass '!sql.date'}}
  %0 = sql.invoke @k(%x) lengths [] : (!sql.date) -> !sql.double
  return
}

func.func @lengths(%x: !sql.double) {
  // expected-error @+1 {{has 1 lengths for 0 arrays}}
  %0 = sql.invoke @k(%x) lengths [3] : (!sql.double) -> !sql.double
  return
}

func.func @result(%x: !sql.double) {
  // expected-error @+1 {{cannot give '!sql.date'}}
  %0 = sql.invoke @k(%x) lengths [] : (!sql.double) -> !sql.date
  return
}
