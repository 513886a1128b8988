// RUN: plait-opt %s --rel-push-conditions=into-shared | FileCheck %s

// The shared scan keeps the years that either reader wants.
// CHECK:      rel.scan
// CHECK-NEXT: rel.filter
// CHECK:      sql.in {{.*}}2001{{.*}}2002
// CHECK:      rel.reference
// CHECK-NEXT: rel.filter
// CHECK:      rel.reference
// CHECK-NEXT: rel.filter
rel.query {
  %t = rel.scan "t" rows 9 [@year : !sql.integer from 0 <>]
  %a = rel.reference %t [@a : !sql.integer] from [@year : !sql.integer]
  %b = rel.reference %t [@b : !sql.integer] from [@year : !sql.integer]
  %j = rel.join inner %a, %b {
    %0 = sql.column @a : !sql.integer
    %1 = sql.constant "2001" : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    %3 = sql.column @b : !sql.integer
    %4 = sql.constant "2002" : !sql.integer
    %5 = sql.compare eq %3, %4 : !sql.integer, !sql.integer
    sql.yield %2, %5 : !sql.boolean, !sql.boolean
  }
  rel.output %j [@a : !sql.integer] as ["a"]
}
