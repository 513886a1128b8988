// RUN: plait-opt %s --split-input-file --rel-simplify-joins | FileCheck %s

// Grouping makes the right side unique on the key.
// CHECK-LABEL: rel.query
// CHECK:       rel.join left
// CHECK:       rel.map %{{.*}} [@many : !sql.boolean]
// CHECK-NEXT:  sql.constant "false"
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %g = rel.aggregate %u by [@x : !sql.integer] [@n : !sql.bigint = count()]
  %j = rel.join single %t, %g marker @many : !sql.boolean {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %j [@n : !sql.bigint, @many : !sql.boolean] as ["n", "many"]
}

// -----

// The filter rejects a NULL @y by way of the map.
// CHECK-LABEL: rel.query
// CHECK:       rel.join inner
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join left %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %m = rel.map %j [@c : !sql.integer] {
    %0 = sql.column @y : !sql.integer
    %1 = sql.add %0, %0 : (!sql.integer, !sql.integer) -> !sql.integer
    sql.yield %1 : !sql.integer
  }
  %f = rel.filter %m {
    %0 = sql.column @c : !sql.integer
    %1 = sql.constant "5" : !sql.integer
    %2 = sql.compare lt %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// Only the rows of "u" can still come without a partner.
// CHECK-LABEL: rel.query
// CHECK:       %[[U:.*]] = rel.scan "u"
// CHECK:       rel.join left %[[U]],
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join full %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %f = rel.filter %j {
    %0 = sql.column @y : !sql.integer
    %1 = sql.constant "5" : !sql.integer
    %2 = sql.compare lt %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// The padded rows count towards the limit.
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
  %l = rel.limit %j to 3
  %f = rel.filter %l {
    %0 = sql.column @y : !sql.integer
    %1 = sql.constant "5" : !sql.integer
    %2 = sql.compare lt %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// A filter treats NULL as false, and duplicates do not matter to IN.
// CHECK-LABEL: rel.query
// CHECK-NOT:   rel.aggregate
// CHECK:       rel.join mark %{{[0-9]+}}, %{{[0-9]+}} marker
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %g = rel.aggregate %u by [@x : !sql.integer] []
  %j = rel.join mark %t, %g three_valued marker @found : !sql.boolean {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %f = rel.filter %j {
    %0 = sql.column @found : !sql.boolean
    sql.yield %0 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}

// -----

// NOT tells NULL from false.
// CHECK-LABEL: rel.query
// CHECK:       three_valued
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join mark %t, %u three_valued marker @found : !sql.boolean {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %f = rel.filter %j {
    %0 = sql.column @found : !sql.boolean
    %1 = sql.not %0
    sql.yield %1 : !sql.boolean
  }
  rel.output %f [@a : !sql.integer] as ["a"]
}
