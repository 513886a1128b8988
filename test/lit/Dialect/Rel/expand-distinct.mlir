// RUN: plait-opt %s --split-input-file --rel-expand-distinct | FileCheck %s

// The first grouping also computes parts of the plain aggregations.
// CHECK-LABEL: rel.query
// CHECK:       by [@a : !sql.integer, @b : !sql.integer] [@[[PART:[a-z_0-9]+]] : !sql.bigint = count()]
// CHECK-NEXT:  by [@a : !sql.integer] [@n : !sql.bigint = count(@b : !sql.integer), @{{.*}} = sum(@[[PART]] :
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %g = rel.aggregate %t by [@a : !sql.integer] [@n : !sql.bigint = count distinct(@b : !sql.integer), @total : !sql.bigint = count()]
  rel.output %g [@n : !sql.bigint, @total : !sql.bigint] as ["n", "total"]
}

// -----

// Each argument is grouped apart, from one reading of the input.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  %[[T:.*]] = rel.scan
// CHECK-NEXT:  rel.reference %[[T]]
// CHECK:       @n : !sql.bigint = count(
// CHECK-NEXT:  rel.reference %[[T]]
// CHECK:       @total : !sql.bigint = sum(
// CHECK-NEXT:  rel.join inner
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %g = rel.aggregate %t by [] [@n : !sql.bigint = count distinct(@a : !sql.integer), @total : !sql.bigint = sum distinct(@b : !sql.integer)]
  rel.output %g [@n : !sql.bigint, @total : !sql.bigint] as ["n", "total"]
}

// -----

// Duplicates do not change a maximum.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  rel.scan
// CHECK-NEXT:  by [] [@c : !sql.integer = max(@a
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %g = rel.aggregate %t by [] [@c : !sql.integer = max distinct(@a : !sql.integer)]
  rel.output %g [@c : !sql.integer] as ["c"]
}

// -----

// A kernel of two parameters is told how often each value came.
// CHECK-LABEL: rel.query
// CHECK:       by [@a : !sql.integer] [@repeats : !sql.bigint = count()]
// CHECK-NEXT:  by [] [@m : !sql.integer = kernel "mode"(@a : !sql.integer, @repeats : !sql.bigint)]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>]
  %g = rel.aggregate %t by [] [@m : !sql.integer = kernel "mode" distinct(@a : !sql.integer)]
  rel.output %g [@m : !sql.integer] as ["m"]
}
