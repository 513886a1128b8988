// RUN: plait-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{unknown SQL type 'number'}}
func.func private @f(!sql.number)

// -----

// expected-error @+1 {{a decimal has 1 to 38 digits}}
func.func private @f(!sql.decimal<39, 0>)

// -----

func.func @f() {
  // expected-error @+1 {{"2026-02-30" is not a}}
  %0 = sql.constant "2026-02-30" : !sql.date
  return
}

// -----

func.func @f(%a: !sql.integer) {
  // expected-error @+1 {{cannot give '!sql.bigint' from '!sql.integer' without a cast}}
  %0 = sql.add %a, %a : (!sql.integer, !sql.integer) -> !sql.bigint
  return
}

// -----

func.func @f(%a: !sql.text) {
  // expected-error @+1 {{must be a number}}
  %0 = sql.sub %a, %a : (!sql.text, !sql.text) -> !sql.text
  return
}

// -----

func.func @f(%a: !sql.decimal<5, 2>) {
  // expected-error @+1 {{must give scale 4}}
  %0 = sql.mul %a, %a : (!sql.decimal<5, 2>, !sql.decimal<5, 2>) -> !sql.decimal<5, 2>
  return
}

// -----

func.func @f(%a: !sql.decimal<5, 2>) {
  // expected-error @+1 {{takes no decimals}}
  %0 = sql.div %a, %a : (!sql.decimal<5, 2>, !sql.decimal<5, 2>) -> !sql.decimal<5, 2>
  return
}

// -----

func.func @f(%a: !sql.date, %b: !sql.text) {
  // expected-error @+1 {{cannot compare '!sql.date' with '!sql.text'}}
  %0 = sql.compare lt %a, %b : !sql.date, !sql.text
  return
}

// -----

func.func @f(%a: !sql.text) {
  // expected-error @+1 {{that are not NULL}}
  %0 = sql.in %a [null : !sql.text] : !sql.text
  return
}

// -----

func.func @f(%c: !sql.boolean, %a: !sql.text) {
  // expected-error @+1 {{gives '!sql.boolean' but has a value of '!sql.text'}}
  %0 = "sql.case"(%c, %a, %c) : (!sql.boolean, !sql.text, !sql.boolean) -> !sql.boolean
  return
}

// -----

func.func @f(%a: !sql.date) {
  // expected-error @+1 {{cannot cast '!sql.date' to '!sql.boolean'}}
  %0 = sql.cast %a : !sql.date to !sql.boolean
  return
}

// -----

func.func @f(%a: !sql.text) {
  // expected-error @+1 {{finds no overload of "year"}}
  %0 = sql.call "year"(%a) : (!sql.text) -> !sql.integer
  return
}

// -----

func.func @f(%a: !sql.date) {
  // expected-error @+1 {{must give INTEGER}}
  %0 = sql.call "year"(%a) : (!sql.date) -> !sql.text
  return
}
