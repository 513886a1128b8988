// RUN: plait-opt %s --split-input-file --cluster-cut-fragments='workers=4 broadcast-limit=10000' | FileCheck %s

// Each part aggregates its own rows, and one worker combines them.
// CHECK-LABEL: cluster.files "counted"
// CHECK:       cluster.fragment "fragment 1" parts 4 {
// CHECK:         rel.scan "counted" {{.*}}cluster.split
// CHECK-NEXT:    by [] [@[[PART:[a-z_0-9]+]] : !sql.bigint = count()]
// CHECK:       cluster.fragment "fragment 2" parts 1 because "it combines partial aggregates"
// CHECK:         rel.scan "fragment 1"
// CHECK-NEXT:    = sum(@[[PART]] :
// CHECK:       rel.query {
// CHECK-NEXT:    rel.scan "fragment 2"
// CHECK-NEXT:    rel.output
cluster.files "counted" pieces 10
rel.query {
  %t = rel.scan "counted" rows 1000 []
  %g = rel.aggregate %t by [] [@n : !sql.bigint = count()]
  rel.output %g [@n : !sql.bigint] as ["n"]
}

// -----

// A part keeps the rows that the offset may skip, and there are no more parts
// than pieces. A column that only the filter reads stays behind.
// CHECK-LABEL: cluster.files "ranked"
// CHECK:       cluster.fragment "fragment 1" parts 3 {
// CHECK:         rel.sort {{.*}} limit 7 {
// CHECK-NEXT:    rel.output %{{.*}} [@a : !sql.integer]
// CHECK:       cluster.fragment "fragment 2" parts 1
// CHECK:         rel.sort {{.*}} limit 5 offset 2
cluster.files "ranked" pieces 3
rel.query {
  %t = rel.scan "ranked" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.boolean from 1 <>]
  %f = rel.filter %t {
    %b = sql.column @b : !sql.boolean
    sql.yield %b : !sql.boolean
  }
  %s = rel.sort %f by [@a : !sql.integer desc] limit 5 offset 2
  rel.output %s [@a : !sql.integer] as ["a"]
}

// -----

// A small table of the client's is sent to every part.
// CHECK-LABEL: cluster.files "probed"
// CHECK:       cluster.fragment "fragment 1" parts 1 client {
// CHECK:         rel.scan "frame"
// CHECK:       cluster.fragment "fragment 2" parts 4 {
// CHECK:         rel.scan "probed" {{.*}}cluster.split
// CHECK-NEXT:    rel.scan "fragment 1" rows 10 [@b : !sql.integer from 0 <range [1, 9]>] {rel.rows = 10 : i64}
// CHECK-NEXT:    rel.join left
cluster.files "probed" pieces 10
rel.query {
  %t = rel.scan "probed" rows 100000 [@a : !sql.integer from 0 <>]
  %u = rel.scan "frame" rows 10 [@b : !sql.integer from 3 <range [1, 9]>]
  %j = rel.join left %t, %u {
    %a = sql.column @a : !sql.integer
    %b = sql.column @b : !sql.integer
    %same = sql.compare eq %a, %b : !sql.integer, !sql.integer
    sql.yield %same : !sql.boolean
  }
  rel.output %j [@b : !sql.integer] as ["b"]
}

// -----

// Two large tables are partitioned, and a grouping by the key needs no further
// exchange.
// CHECK-LABEL: cluster.files "large"
// CHECK:       cluster.fragment "fragment 1" parts 4 hashes [@a : !sql.integer] into 4
// CHECK:       cluster.fragment "fragment 2" parts 4 hashes [@b : !sql.integer] into 4
// CHECK:       cluster.fragment "fragment 3" parts 4 {
// CHECK:         rel.scan "fragment 1" {{.*}}cluster.split
// CHECK-NEXT:    rel.scan "fragment 2" {{.*}}cluster.split
// CHECK-NEXT:    rel.join inner
// CHECK:         by [@b : !sql.integer] [@n : !sql.bigint = count()]
// CHECK-NOT:   cluster.fragment
cluster.files "large" pieces 10
rel.query {
  %t = rel.scan "large" rows 100000 [@a : !sql.integer from 0 <>]
  %u = rel.scan "large" rows 100000 [@b : !sql.integer from 1 <>]
  %j = rel.join inner %t, %u {
    %a = sql.column @a : !sql.integer
    %b = sql.column @b : !sql.integer
    %same = sql.compare eq %a, %b : !sql.integer, !sql.integer
    sql.yield %same : !sql.boolean
  }
  %g = rel.aggregate %j by [@b : !sql.integer] [@n : !sql.bigint = count()]
  rel.output %g [@n : !sql.bigint] as ["n"]
}

// -----

// A NULL among the values of an IN bears on every part, whatever their size.
// CHECK-LABEL: cluster.files "tested"
// CHECK-NOT:   hashes
// CHECK:       cluster.fragment "fragment 2" parts 4 {
// CHECK:         rel.scan "fragment 1" {{.*}} {rel.rows = 100000 : i64}
// CHECK-NEXT:    rel.join mark
cluster.files "tested" pieces 10
rel.query {
  %t = rel.scan "tested" rows 100000 [@a : !sql.integer from 0 <>]
  %u = rel.scan "tested" rows 100000 [@b : !sql.integer from 1 <>]
  %j = rel.join mark %t, %u three_valued marker @in : !sql.boolean {
    %a = sql.column @a : !sql.integer
    %b = sql.column @b : !sql.integer
    %same = sql.compare eq %a, %b : !sql.integer, !sql.integer
    sql.yield %same : !sql.boolean
  }
  %g = rel.aggregate %j by [] [@n : !sql.bigint = count(@in : !sql.boolean)]
  rel.output %g [@n : !sql.bigint] as ["n"]
}

// -----

// CHECK-LABEL: cluster.files "peeked"
// CHECK-NEXT:  cluster.fragment "fragment 1" parts 1 because "a limit stops its scan"
// CHECK-NOT:   cluster.split
cluster.files "peeked" pieces 10
rel.query {
  %t = rel.scan "peeked" rows 1000 [@a : !sql.integer from 0 <>]
  %l = rel.limit %t to 5
  rel.output %l [@a : !sql.integer] as ["a"]
}

// -----

// CHECK-LABEL: cluster.files "unread"
// CHECK-NOT:   cluster.fragment
cluster.files "unread" pieces 10
rel.query {
  %t = rel.scan "frame" rows 1000 [@a : !sql.integer from 0 <>]
  rel.output %t [@a : !sql.integer] as ["a"]
}
