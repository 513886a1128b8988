// RUN: plait-opt %s --split-input-file --rel-defer-maps | FileCheck %s

// The maps merge, above a limit that has become part of the sort.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  rel.scan
// CHECK-NEXT:  rel.sort {{.*}} limit 3
// CHECK-NEXT:  rel.map %{{.*}} [@c : !sql.integer, @d : !sql.integer]
// CHECK-NEXT:  sql.column @a
// CHECK-NEXT:  %[[C:.*]] = sql.add
// CHECK-NEXT:  sql.add %[[C]], %[[C]]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %s = rel.sort %t by [@b : !sql.integer]
  %m = rel.map %s [@c : !sql.integer] {
    %0 = sql.column @a : !sql.integer
    %1 = sql.add %0, %0 : (!sql.integer, !sql.integer) -> !sql.integer
    sql.yield %1 : !sql.integer
  }
  %l = rel.limit %m to 3
  %k = rel.map %l [@d : !sql.integer] {
    %0 = sql.column @c : !sql.integer
    %1 = sql.add %0, %0 : (!sql.integer, !sql.integer) -> !sql.integer
    sql.yield %1 : !sql.integer
  }
  rel.output %k [@c : !sql.integer, @d : !sql.integer] as ["c", "d"]
}

// -----

// A map leaves the way between two joins.
// CHECK-LABEL: rel.query
// CHECK:       rel.join inner
// CHECK-NOT:   rel.map
// CHECK:       rel.join left
// CHECK:       rel.map
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %v = rel.scan "v" rows 9 [@z : !sql.integer from 0 <>]
  %j = rel.join inner %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %m = rel.map %j [@c : !sql.integer] {
    %0 = sql.column @b : !sql.integer
    %1 = sql.add %0, %0 : (!sql.integer, !sql.integer) -> !sql.integer
    sql.yield %1 : !sql.integer
  }
  %k = rel.join left %m, %v {
    %0 = sql.column @y : !sql.integer
    %1 = sql.column @z : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %k [@c : !sql.integer] as ["c"]
}
