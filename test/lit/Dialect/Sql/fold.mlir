// RUN: plait-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @decimal_product_is_exact
// CHECK-NEXT:    sql.constant "2.2500" : !sql.decimal<6, 4>
func.func @decimal_product_is_exact() -> !sql.decimal<6, 4> {
  %0 = sql.constant "1.50" : !sql.decimal<3, 2>
  %1 = sql.mul %0, %0 : (!sql.decimal<3, 2>, !sql.decimal<3, 2>) -> !sql.decimal<6, 4>
  return %1 : !sql.decimal<6, 4>
}

// CHECK-LABEL: func.func @kernels_fold
// CHECK-NEXT:    sql.constant "2026" : !sql.integer
func.func @kernels_fold() -> !sql.integer {
  %0 = sql.constant "2026-01-31" : !sql.text
  %1 = sql.cast %0 : !sql.text to !sql.date
  %2 = sql.call "year"(%1) : (!sql.date) -> !sql.integer
  return %2 : !sql.integer
}

// CHECK-LABEL: func.func @errors_wait_for_a_row
// CHECK:         sql.add
// CHECK:         sql.div
func.func @errors_wait_for_a_row() -> (!sql.integer, !sql.integer) {
  %most = sql.constant "2147483647" : !sql.integer
  %zero = sql.constant "0" : !sql.integer
  %0 = sql.add %most, %most : (!sql.integer, !sql.integer) -> !sql.integer
  %1 = sql.div %most, %zero : (!sql.integer, !sql.integer) -> !sql.integer
  return %0, %1 : !sql.integer, !sql.integer
}

// CHECK-LABEL: func.func @a_guard_drops_what_follows
// CHECK-NEXT:    %[[FALSE:.*]] = sql.constant "false"
// CHECK-NEXT:    return %[[FALSE]]
func.func @a_guard_drops_what_follows() -> !sql.boolean {
  %null = sql.constant null : !sql.boolean
  %false = sql.constant "false" : !sql.boolean
  %error = sql.raise "unreached" : !sql.boolean
  %0 = sql.and %null, %false, %error
  return %0 : !sql.boolean
}

// CHECK-LABEL: func.func @an_earlier_input_may_still_raise
// CHECK:         sql.and
func.func @an_earlier_input_may_still_raise() -> !sql.boolean {
  %error = sql.raise "reached" : !sql.boolean
  %false = sql.constant "false" : !sql.boolean
  %0 = sql.and %error, %false
  return %0 : !sql.boolean
}

// CHECK-LABEL: func.func @nan_is_the_greatest
// CHECK-NEXT:    sql.constant "NaN"
func.func @nan_is_the_greatest() -> !sql.double {
  %null = sql.constant null : !sql.double
  %nan = sql.constant "NaN" : !sql.double
  %infinity = sql.constant "Infinity" : !sql.double
  %0 = sql.greatest %null, %nan, %infinity : !sql.double
  return %0 : !sql.double
}
