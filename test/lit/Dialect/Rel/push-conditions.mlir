// RUN: plait-opt %s --split-input-file --rel-push-conditions | FileCheck %s

// The equality joins, and carries `a < 5` to the other table.
// CHECK-LABEL: rel.query
// CHECK:       rel.scan "t"
// CHECK-NEXT:  rel.filter
// CHECK-NEXT:  sql.column @a
// CHECK:       rel.scan "u"
// CHECK-NEXT:  rel.filter
// CHECK-NEXT:  sql.column @x
// CHECK:       %[[J:.*]] = rel.join inner
// CHECK:       sql.compare eq
// CHECK:       rel.output %[[J]]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join inner %t, %u {
    sql.yield
  }
  %f = rel.filter %j {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %g = rel.filter %f {
    %0 = sql.column @a : !sql.integer
    %1 = sql.constant "5" : !sql.integer
    %2 = sql.compare lt %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %g [@b : !sql.integer] as ["b"]
}

// -----

// A left join keeps the left rows that fail its conditions, and pads them.
// CHECK-LABEL: rel.query
// CHECK-NOT:   rel.filter
// CHECK:       rel.join left
// CHECK:       rel.filter
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join left %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.constant "5" : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %f = rel.filter %j {
    %0 = sql.column @y : !sql.integer
    %1 = sql.constant "5" : !sql.integer
    %2 = sql.compare not_distinct %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@b : !sql.integer] as ["b"]
}

// -----

// The join may drop the rows where @b is 0, so only a harmless copy passes it.
// CHECK-LABEL: rel.query
// CHECK:       rel.scan "t"
// CHECK-NEXT:  rel.filter
// CHECK:       sql.try
// CHECK:       sql.coalesce
// CHECK:       rel.join inner
// CHECK:       rel.filter
// CHECK:       sql.div
// CHECK-NOT:   sql.try
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join inner %t, %u {
    %0 = sql.column @a : !sql.integer
    %1 = sql.column @x : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %f = rel.filter %j {
    %a = sql.column @a : !sql.integer
    %b = sql.column @b : !sql.integer
    %0 = sql.div %a, %b : (!sql.integer, !sql.integer) -> !sql.integer
    %1 = sql.compare gt %0, %a : !sql.integer, !sql.integer
    sql.yield %1 : !sql.boolean
  }
  rel.output %f [@b : !sql.integer] as ["b"]
}

// -----

// A key that may raise is hashed under sql.try, and tested again above.
// CHECK-LABEL: rel.query
// CHECK:       rel.join inner
// CHECK:       %[[KEY:.*]] = sql.try
// CHECK:       sql.compare eq %[[KEY]],
// CHECK:       rel.filter
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join inner %t, %u {
    %a = sql.column @a : !sql.integer
    %x = sql.column @x : !sql.integer
    %0 = sql.add %a, %a : (!sql.integer, !sql.integer) -> !sql.integer
    %1 = sql.compare eq %0, %x : !sql.integer, !sql.integer
    sql.yield %1 : !sql.boolean
  }
  rel.output %j [@b : !sql.integer] as ["b"]
}

// -----

// NOT EXISTS is an anti join.
// CHECK-LABEL: rel.query
// CHECK:       rel.join anti
// CHECK-NOT:   rel.filter
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join mark %t, %u marker @found : !sql.boolean {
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

// -----

// An OR across two tables implies a test of each.
// CHECK-LABEL: rel.query
// CHECK:       rel.scan "t"
// CHECK:       sql.in
// CHECK:       rel.scan "u"
// CHECK:       sql.in
// CHECK:       rel.join inner
// CHECK:       sql.or
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %j = rel.join inner %t, %u {
    %a = sql.column @a : !sql.integer
    %x = sql.column @x : !sql.integer
    %one = sql.constant "1" : !sql.integer
    %two = sql.constant "2" : !sql.integer
    %0 = sql.compare eq %a, %one : !sql.integer, !sql.integer
    %1 = sql.compare eq %x, %two : !sql.integer, !sql.integer
    %2 = sql.and %0, %1
    %3 = sql.compare eq %a, %two : !sql.integer, !sql.integer
    %4 = sql.compare eq %x, %one : !sql.integer, !sql.integer
    %5 = sql.and %3, %4
    %6 = sql.or %2, %5
    sql.yield %6 : !sql.boolean
  }
  rel.output %j [@b : !sql.integer] as ["b"]
}

// -----

// A test of a key passes the aggregate and the union, but not the limit.
// CHECK-LABEL: rel.query
// CHECK:       rel.scan "t"
// CHECK-NEXT:  rel.filter
// CHECK:       rel.limit
// CHECK-NEXT:  rel.filter
// CHECK:       rel.union
// CHECK-NEXT:  rel.aggregate
// CHECK-NEXT:  rel.output
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %l = rel.limit %u to 3
  %all = rel.union %t, %l [@c : !sql.integer] from [[@a : !sql.integer], [@x : !sql.integer]]
  %g = rel.aggregate %all by [@c : !sql.integer] [@n : !sql.bigint = count()]
  %f = rel.filter %g {
    %0 = sql.column @c : !sql.integer
    %1 = sql.constant "5" : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@n : !sql.bigint] as ["n"]
}

// -----

// Only two rows of each partition need a number.
// CHECK-LABEL: rel.query
// CHECK:       rel.sort %{{.*}} by [@a : !sql.integer, @b : !sql.integer desc] limit 2 per 1
// CHECK-NEXT:  rel.window
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %w = rel.window %t partition [@a : !sql.integer] order [@b : !sql.integer desc]
      [@n : !sql.bigint = "row_number" [] rows [unbounded, unbounded]]
  %f = rel.filter %w {
    %0 = sql.column @n : !sql.bigint
    %1 = sql.constant "3" : !sql.bigint
    %2 = sql.compare lt %0, %1 : !sql.bigint, !sql.bigint
    sql.yield %2 : !sql.boolean
  }
  rel.output %f [@n : !sql.bigint] as ["n"]
}
