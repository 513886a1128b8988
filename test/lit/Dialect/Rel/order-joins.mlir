// RUN: plait-opt %s --split-input-file --rel-order-joins | FileCheck %s

// The cross product goes, the small tables join first, and the large one probes.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  %[[FACTS:.*]] = rel.scan "facts"
// CHECK-NEXT:  %[[MIDDLE:.*]] = rel.scan "middle"
// CHECK-NEXT:  rel.scan "small"
// CHECK-NEXT:  %[[ONE:.*]] = rel.filter {{.*}}rel.rows = 1 :
// CHECK:       %[[SOME:.*]] = rel.join inner %[[MIDDLE]], %[[ONE]] {{.*}}rel.rows = 100 :
// CHECK:       rel.join inner %[[FACTS]], %[[SOME]] {{.*}}rel.rows = 100000 :
rel.query {
  %small = rel.scan "small" rows 10 [@z : !sql.integer from 0 <> distinct 10, @c : !sql.integer from 1 <> distinct 10]
  %one = rel.filter %small {
    %0 = sql.column @c : !sql.integer
    %1 = sql.constant "5" : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %facts = rel.scan "facts" rows 1000000 [@a : !sql.integer from 0 <> distinct 1000]
  %middle = rel.scan "middle" rows 1000 [@x : !sql.integer from 0 <> distinct 1000, @y : !sql.integer from 1 <> distinct 10]
  %j = rel.join inner %one, %facts {
    sql.yield
  }
  %k = rel.join inner %j, %middle {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %f = rel.filter %k {
    %0 = sql.column @y : !sql.integer
    %1 = sql.column @z : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// Two keys together identify a row of the smaller table.
// CHECK-LABEL: rel.query
// CHECK:       rel.join inner {{.*}}rel.rows = 60000 :
rel.query {
  %t = rel.scan "t" rows 60000 [@a : !sql.integer from 0 <> distinct 2000, @b : !sql.integer from 1 <> distinct 100]
  %u = rel.scan "u" rows 8000 [@x : !sql.integer from 0 <> distinct 2000, @y : !sql.integer from 1 <> distinct 100]
  %j = rel.join inner %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %f = rel.filter %j {
    %0 = sql.column @b : !sql.integer
    %1 = sql.column @y : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// A selective semi join moves beneath a join that multiplies rows.
// CHECK-LABEL: rel.query
// CHECK:       rel.join semi
// CHECK:       rel.join inner
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <> distinct 10, @b : !sql.integer from 1 <> distinct 1000]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <> distinct 10]
  %v = rel.scan "v" rows 5 [@z : !sql.integer from 0 <> distinct 5]
  %j = rel.join inner %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %k = rel.join semi %j, %v {
    %0 = sql.column @b : !sql.integer
    %1 = sql.column @z : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %k [@a : !sql.integer] as ["a"]
}

// -----

// An outer join builds its smaller side.
// CHECK-LABEL: rel.query
// CHECK:       rel.join left {{.*}} build_left
rel.query {
  %t = rel.scan "t" rows 10 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join left %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %j [@y : !sql.integer] as ["y"]
}
