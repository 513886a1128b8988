// RUN: plait-opt %s | plait-opt | FileCheck %s

// CHECK-LABEL: func.func @literals
func.func @literals() {
  // CHECK-NEXT: sql.constant "2026-01-31" : !sql.date
  %0 = sql.constant "2026-01-31" : !sql.date
  // CHECK-NEXT: sql.parameter 2 now "7" : !sql.integer
  %p = sql.parameter 2 now "7" : !sql.integer
  // CHECK-NEXT: sql.constant "-1.50" : !sql.decimal<15, 2>
  %1 = sql.constant "-1.5" : !sql.decimal<15, 2>
  // CHECK-NEXT: sql.constant "NaN" : !sql.double
  %2 = sql.constant "NaN" : !sql.double
  // CHECK-NEXT: sql.constant "1 year 3 days" : !sql.interval
  %3 = sql.constant "12 months 3 days" : !sql.interval
  // CHECK-NEXT: sql.constant "null" : !sql.text
  %4 = sql.constant "null" : !sql.text
  // CHECK-NEXT: sql.constant null : !sql.text
  %5 = sql.constant null : !sql.text
  return
}

// CHECK-LABEL: func.func @ops
func.func @ops() {
  // CHECK-NEXT: %0 = sql.column @"unit price" : !sql.decimal<15, 2>
  %0 = sql.column @"unit price" : !sql.decimal<15, 2>
  // CHECK-NEXT: %1 = sql.mul %0, %0 : (!sql.decimal<15, 2>, !sql.decimal<15, 2>) -> !sql.decimal<30, 4>
  %1 = sql.mul %0, %0 : (!sql.decimal<15, 2>, !sql.decimal<15, 2>) -> !sql.decimal<30, 4>
  // CHECK-NEXT: %2 = sql.compare not_distinct %0, %0 : !sql.decimal<15, 2>, !sql.decimal<15, 2>
  %2 = sql.compare not_distinct %0, %0 : !sql.decimal<15, 2>, !sql.decimal<15, 2>
  // CHECK-NEXT: %3 = sql.cast %1 : !sql.decimal<30, 4> to !sql.text
  %3 = sql.cast %1 : !sql.decimal<30, 4> to !sql.text
  // CHECK-NEXT: %4 = sql.in %3 ["a" : !sql.text, "b" : !sql.text] : !sql.text
  %4 = sql.in %3 ["a" : !sql.text, "b" : !sql.text] : !sql.text
  // CHECK-NEXT: %5 = sql.raise "no" : !sql.text
  %5 = sql.raise "no" : !sql.text
  // CHECK-NEXT: %6 = sql.case when %2 then %3 when %4 then %3 else %5 : !sql.text
  %6 = sql.case when %2 then %3 when %4 then %3 else %5 : !sql.text
  // CHECK-NEXT: %7 = sql.try %6 : !sql.text
  %7 = sql.try %6 : !sql.text
  // CHECK-NEXT: %8 = sql.call "contains"(%7, %3) : (!sql.text, !sql.text) -> !sql.boolean
  %8 = sql.call "contains"(%7, %3) : (!sql.text, !sql.text) -> !sql.boolean
  // CHECK-NEXT: %9 = sql.and %2, %4, %8
  %9 = sql.and %2, %4, %8
  // CHECK-NEXT: %10 = sql.case when %2 then %3 when %4 then %5 when %9 then %6 else %7 : !sql.text
  %10 = sql.case when %2 then %3 when %4 then %5 when %9 then %6 else %7 : !sql.text
  return
}
