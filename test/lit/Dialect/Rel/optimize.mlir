// RUN: plait-opt %s --split-input-file --rel-optimize | FileCheck %s

// EXISTS, from the form that the binder writes to one that can be lowered.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  %[[T:.*]] = rel.scan "t"
// CHECK-NEXT:  %[[U:.*]] = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>] {rel.rows = 1000 :
// CHECK-NEXT:  %[[J:.*]] = rel.join semi %[[T]], %[[U]] attributes
// CHECK:       sql.compare eq
// CHECK:       rel.output %[[J]]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %f = rel.filter %u {
    %0 = sql.column @x : !sql.integer
    %1 = sql.column @a : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %j = rel.join mark %t, %f lateral marker @found : !sql.boolean {
    sql.yield
  }
  %g = rel.filter %j {
    %0 = sql.column @found : !sql.boolean
    sql.yield %0 : !sql.boolean
  }
  rel.output %g [@b : !sql.integer] as ["b"]
}
