// RUN: plait-opt %s --split-input-file --rel-unnest | FileCheck %s

// A correlated filter becomes the join's condition.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  %[[T:.*]] = rel.scan "t"
// CHECK-NEXT:  %[[U:.*]] = rel.scan "u"
// CHECK-NEXT:  rel.join semi %[[T]], %[[U]] {
// CHECK:       sql.compare lt
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %f = rel.filter %u {
    %0 = sql.column @x : !sql.integer
    %1 = sql.column @a : !sql.integer
    %2 = sql.compare lt %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %j = rel.join semi %t, %f lateral {
    sql.yield
  }
  rel.output %j [@b : !sql.integer] as ["b"]
}

// -----

// An equality needs no domain. A row without a group counts 0.
// CHECK-LABEL: rel.query
// CHECK-NOT:   rel.reference
// CHECK:       rel.aggregate %{{.*}} by [@x : !sql.integer]
// CHECK-NEXT:  rel.join left
// CHECK:       rel.map %{{.*}} [@n : !sql.bigint]
// CHECK:       sql.coalesce
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %f = rel.filter %u {
    %0 = sql.column @x : !sql.integer
    %1 = sql.column @a : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %g = rel.aggregate %f by [] [@n : !sql.bigint = count()]
  %j = rel.join inner %t, %g lateral {
    sql.yield
  }
  rel.output %j [@n : !sql.bigint] as ["n"]
}

// -----

// An inequality is joined with the distinct values of @a.
// CHECK-LABEL: rel.query
// CHECK:       %[[T:.*]] = rel.scan "t"
// CHECK-NEXT:  rel.reference %[[T]] [@a :
// CHECK:       rel.reference %[[T]] [@[[D:[a-z_0-9]+]] :
// CHECK-NEXT:  rel.aggregate %{{.*}} by [@[[D]] : !sql.integer] []
// CHECK:       rel.aggregate %{{.*}} by [@[[D]] : !sql.integer] [@c
// CHECK-NEXT:  rel.join left
// CHECK:       sql.compare not_distinct
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %f = rel.filter %u {
    %0 = sql.column @x : !sql.integer
    %1 = sql.column @a : !sql.integer
    %2 = sql.compare lt %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %g = rel.aggregate %f by [] [@c : !sql.integer = max(@y : !sql.integer)]
  %j = rel.join inner %t, %g lateral {
    sql.yield
  }
  rel.output %j [@c : !sql.integer] as ["c"]
}

// -----

// Few outer rows rule out most groups before they are computed.
// CHECK-LABEL: rel.query
// CHECK:       %[[FEW:.*]] = rel.join semi
// CHECK:       rel.aggregate %[[FEW]] by [@x :
rel.query {
  %t = rel.scan "t" rows 10 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %f = rel.filter %u {
    %0 = sql.column @x : !sql.integer
    %1 = sql.column @a : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %g = rel.aggregate %f by [] [@c : !sql.integer = max(@y : !sql.integer)]
  %j = rel.join inner %t, %g lateral {
    sql.yield
  }
  rel.output %j [@c : !sql.integer] as ["c"]
}

// -----

// The addition may overflow, so it sees only rows that some outer row asks for.
// CHECK-LABEL: rel.query
// CHECK:       %[[ASKED:.*]] = rel.join semi
// CHECK:       rel.map %[[ASKED]]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %f = rel.filter %u {
    %0 = sql.column @x : !sql.integer
    %1 = sql.column @a : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %m = rel.map %f [@d : !sql.integer] {
    %0 = sql.column @y : !sql.integer
    %1 = sql.add %0, %0 : (!sql.integer, !sql.integer) -> !sql.integer
    sql.yield %1 : !sql.integer
  }
  %g = rel.aggregate %m by [] [@c : !sql.integer = max(@d : !sql.integer)]
  %j = rel.join inner %t, %g lateral {
    sql.yield
  }
  rel.output %j [@c : !sql.integer] as ["c"]
}

// -----

// A limit counts for each outer value, in the order beneath it.
// CHECK-LABEL: rel.query
// CHECK:       rel.sort %{{.*}} by [@x : !sql.integer, @y : !sql.integer desc] limit 2 per 1
// CHECK-NOT:   lateral
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %f = rel.filter %u {
    %0 = sql.column @x : !sql.integer
    %1 = sql.column @a : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %s = rel.sort %f by [@y : !sql.integer desc]
  %l = rel.limit %s to 2
  %j = rel.join left %t, %l lateral {
    sql.yield
  }
  rel.output %j [@y : !sql.integer] as ["y"]
}
