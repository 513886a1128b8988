// RUN: plait-opt %s --split-input-file --rel-aggregate-early | FileCheck %s

// The names are hashed once for each buyer, and not for each sale.
// CHECK-LABEL: rel.query
// CHECK:       rel.aggregate {{.*}} by [@buyer : !sql.integer] [@[[PART:.*]] : !sql.bigint = count()]
// CHECK:       rel.join inner
// CHECK:       rel.aggregate {{.*}} by [@name : !sql.text] [{{.*}} = sum(@[[PART]] : !sql.bigint)]
rel.query {
  %sales = rel.scan "sales" rows 10000000 [@buyer : !sql.integer from 0 <> distinct 1000]
  %buyers = rel.scan "buyers" rows 1000 [@id : !sql.integer from 0 <> distinct 1000, @name : !sql.text from 1 <>]
  %j = rel.join inner %sales, %buyers {
    %0 = sql.column @buyer : !sql.integer
    %1 = sql.column @id : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %g = rel.aggregate %j by [@name : !sql.text] [@n : !sql.bigint = count()]
  rel.output %g [@name : !sql.text, @n : !sql.bigint] as ["name", "n"]
}

// -----

// Where the keys hardly repeat, grouping first would only add work.
// CHECK-LABEL: rel.query
// CHECK-NOT:   rel.aggregate
// CHECK:       rel.join inner
rel.query {
  %sales = rel.scan "sales" rows 10000000 [@buyer : !sql.integer from 0 <> distinct 9000000]
  %buyers = rel.scan "buyers" rows 9000000 [@id : !sql.integer from 0 <> distinct 9000000, @name : !sql.text from 1 <>]
  %j = rel.join inner %sales, %buyers {
    %0 = sql.column @buyer : !sql.integer
    %1 = sql.column @id : !sql.integer
    %2 = sql.compare eq %0, %1 : !sql.integer, !sql.integer
    sql.yield %2 : !sql.boolean
  }
  %g = rel.aggregate %j by [@name : !sql.text] [@n : !sql.bigint = count()]
  rel.output %g [@name : !sql.text, @n : !sql.bigint] as ["name", "n"]
}
