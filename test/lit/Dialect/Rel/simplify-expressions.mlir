// RUN: plait-opt %s --split-input-file --rel-simplify-expressions | FileCheck %s

// NOT (5 < a OR b = 5) becomes two conditions with their literals on the right.
// CHECK-LABEL: rel.query
// CHECK:       %[[A:.*]] = sql.column @a
// CHECK-NEXT:  %[[FIVE:.*]] = sql.constant
// CHECK-NEXT:  %[[LE:.*]] = sql.compare le %[[A]], %[[FIVE]]
// CHECK:       %[[NE:.*]] = sql.compare ne
// CHECK-NEXT:  sql.yield %[[LE]], %[[NE]]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %f = rel.filter %t {
    %a = sql.column @a : !sql.integer
    %b = sql.column @b : !sql.integer
    %five = sql.constant "5" : !sql.integer
    %0 = sql.compare lt %five, %a : !sql.integer, !sql.integer
    %1 = sql.compare eq %b, %five : !sql.integer, !sql.integer
    %2 = sql.or %0, %1
    %3 = sql.not %2
    sql.yield %3 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// The branches share `a < b`, and what is left of them is an IN.
// CHECK-LABEL: rel.query
// CHECK:       %[[LT:.*]] = sql.compare lt
// CHECK-NEXT:  %[[IN:.*]] = sql.in %{{.*}} ["1" : !sql.integer, "2" : !sql.integer]
// CHECK-NEXT:  sql.yield %[[LT]], %[[IN]]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %f = rel.filter %t {
    %a = sql.column @a : !sql.integer
    %b = sql.column @b : !sql.integer
    %one = sql.constant "1" : !sql.integer
    %two = sql.constant "2" : !sql.integer
    %0 = sql.compare lt %a, %b : !sql.integer, !sql.integer
    %1 = sql.compare eq %a, %one : !sql.integer, !sql.integer
    %2 = sql.and %0, %1
    %3 = sql.compare eq %a, %two : !sql.integer, !sql.integer
    %4 = sql.compare lt %a, %b : !sql.integer, !sql.integer
    %5 = sql.and %3, %4
    %6 = sql.or %2, %5
    sql.yield %6 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// The range decides for @a. It does not for @b, which may be NULL.
// CHECK-LABEL: rel.query
// CHECK:       %[[TRUE:.*]] = sql.constant "true"
// CHECK:       %[[LT:.*]] = sql.compare lt
// CHECK-NEXT:  sql.yield %[[TRUE]], %[[LT]]
rel.query {
  %t = rel.scan "t" rows 9 [@a : !sql.integer from 0 <not_null, range [1, 9]>, @b : !sql.integer from 1 <range [1, 9]>]
  %m = rel.map %t [@flag1 : !sql.boolean, @flag2 : !sql.boolean] {
    %a = sql.column @a : !sql.integer
    %b = sql.column @b : !sql.integer
    %ten = sql.constant "10" : !sql.integer
    %0 = sql.compare lt %a, %ten : !sql.integer, !sql.integer
    %1 = sql.compare lt %b, %ten : !sql.integer, !sql.integer
    sql.yield %0, %1 : !sql.boolean, !sql.boolean
  }
  rel.output %m [@flag1 : !sql.boolean, @flag2 : !sql.boolean] as ["flag1", "flag2"]
}

// -----

// The literal is narrowed, so that a scan can test the column.
// CHECK-LABEL: rel.query
// CHECK-NOT:   sql.cast
// CHECK:       sql.constant "7" : !sql.integer
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %f = rel.filter %t {
    %a = sql.column @a : !sql.integer
    %0 = sql.cast %a : !sql.integer to !sql.bigint
    %1 = sql.constant "7" : !sql.bigint
    %2 = sql.compare lt %0, %1 : !sql.bigint, !sql.bigint
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// Each constant pattern gets the cheapest function.
// CHECK-LABEL: rel.query
// CHECK:       sql.constant "a%b"
// CHECK-NEXT:  sql.compare eq
// CHECK:       sql.call "starts_with"
// CHECK:       sql.call "ends_with"
// CHECK:       sql.call "contains"
// CHECK:       sql.call "like_segments"
// CHECK:       sql.call "like_screened"
rel.query {
  %t = rel.scan "t" rows 9 [@s : !sql.text from 0 <>]
  %f = rel.filter %t {
    %s = sql.column @s : !sql.text
    %p0 = sql.constant "a\\%b" : !sql.text
    %0 = sql.call "like"(%s, %p0) : (!sql.text, !sql.text) -> !sql.boolean
    %p1 = sql.constant "a%" : !sql.text
    %1 = sql.call "like"(%s, %p1) : (!sql.text, !sql.text) -> !sql.boolean
    %p2 = sql.constant "%a" : !sql.text
    %2 = sql.call "like"(%s, %p2) : (!sql.text, !sql.text) -> !sql.boolean
    %p3 = sql.constant "%a%%" : !sql.text
    %3 = sql.call "like"(%s, %p3) : (!sql.text, !sql.text) -> !sql.boolean
    %p4 = sql.constant "a%b" : !sql.text
    %4 = sql.call "like"(%s, %p4) : (!sql.text, !sql.text) -> !sql.boolean
    %p5 = sql.constant "a_" : !sql.text
    %5 = sql.call "like"(%s, %p5) : (!sql.text, !sql.text) -> !sql.boolean
    sql.yield %0, %1, %2, %3, %4, %5 : !sql.boolean, !sql.boolean, !sql.boolean, !sql.boolean, !sql.boolean, !sql.boolean
  }
  rel.output %f [@s : !sql.text] as ["s"]
}
