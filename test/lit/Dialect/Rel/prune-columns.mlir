// RUN: plait-opt %s --split-input-file --rel-prune-columns | FileCheck %s

// What only a dropped column read is dropped too.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  %[[T:.*]] = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>]
// CHECK-NEXT:  rel.aggregate %[[T]] by [@a : !sql.integer] [@n : !sql.bigint = count()]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %m = rel.map %t [@c : !sql.integer] {
    %0 = sql.column @b : !sql.integer
    %1 = sql.add %0, %0 : (!sql.integer, !sql.integer) -> !sql.integer
    sql.yield %1 : !sql.integer
  }
  %g = rel.aggregate %m by [@a : !sql.integer] [@n : !sql.bigint = count(), @d : !sql.integer = max(@c : !sql.integer)]
  rel.output %g [@n : !sql.bigint] as ["n"]
}

// -----

// Pruning reaches through a union.
// CHECK-LABEL: rel.query
// CHECK:       rel.scan "t" rows 1000 [@b : !sql.integer from 1 <>]
// CHECK-NEXT:  rel.values [@y : !sql.integer] rows {{.}}["2" : !sql.integer]]
// CHECK-NEXT:  rel.union %{{.*}} [@d : !sql.integer] from
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %v = rel.values [@x : !sql.integer, @y : !sql.integer] rows [["1" : !sql.integer, "2" : !sql.integer]]
  %all = rel.union %t, %v [@c : !sql.integer, @d : !sql.integer] from [[@a : !sql.integer, @b : !sql.integer], [@x : !sql.integer, @y : !sql.integer]]
  rel.output %all [@d : !sql.integer] as ["d"]
}

// -----

// A left join that adds neither rows nor a needed column goes.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  rel.scan "t"
// CHECK-NEXT:  rel.output
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %g = rel.aggregate %u by [@x : !sql.integer] []
  %j = rel.join left %t, %g {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %j [@b : !sql.integer] as ["b"]
}

// -----

// One that may repeat rows stays.
// CHECK-LABEL: rel.query
// CHECK:       rel.join left
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join left %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %j [@b : !sql.integer] as ["b"]
}
