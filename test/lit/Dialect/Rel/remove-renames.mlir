// RUN: plait-opt %s --split-input-file --rel-remove-renames | FileCheck %s

// A lone reference and a copy both give way to the scanned column.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  %[[T:.*]] = rel.scan
// CHECK-NEXT:  rel.output %[[T]] [@a : !sql.integer] as ["d"]
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %r = rel.reference %t [@c : !sql.integer] from [@a : !sql.integer]
  %m = rel.map %r [@d : !sql.integer] {
    %0 = sql.column @c : !sql.integer
    sql.yield %0 : !sql.integer
  }
  rel.output %m [@d : !sql.integer] as ["d"]
}

// -----

// A relation that is read twice stays shared.
// CHECK-LABEL: rel.query
// CHECK:       rel.reference
// CHECK-NEXT:  rel.reference
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %r1 = rel.reference %t [@c : !sql.integer] from [@a : !sql.integer]
  %r2 = rel.reference %t [@d : !sql.integer] from [@a : !sql.integer]
  %j = rel.join inner %r1, %r2 {
    sql.yield
  }
  rel.output %j [@c : !sql.integer, @d : !sql.integer] as ["c", "d"]
}

// -----

// The join can make @c NULL where @a is not.
// CHECK-LABEL: rel.query
// CHECK:       rel.map %{{.*}} [@c :
rel.query {
  %t = rel.scan "t" rows 1000 [@a : !sql.integer from 0 <>, @b : !sql.integer from 1 <>]
  %u = rel.scan "u" rows 1000 [@x : !sql.integer from 0 <>, @y : !sql.integer from 1 <>]
  %m = rel.map %u [@c : !sql.integer] {
    %0 = sql.column @a : !sql.integer
    sql.yield %0 : !sql.integer
  }
  %j = rel.join left %t, %m lateral {
    sql.yield
  }
  rel.output %j [@c : !sql.integer] as ["c"]
}
