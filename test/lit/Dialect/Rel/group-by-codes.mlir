// RUN: plait-opt %s --split-input-file --rel-group-by-codes --rel-prune-columns | FileCheck %s

// Both aggregates group by the code, and the string is never read.
// CHECK-LABEL: rel.query
// CHECK-NEXT:  rel.scan "t" rows 9 [@a : !sql.integer from 0 <>, @s_code : !sql.integer from 1 <not_null, range [0, 2]> dictionary 3]
// CHECK-NEXT:  by [@s_code : !sql.integer, @a : !sql.integer]
// CHECK-NEXT:  by [@s_code : !sql.integer]
// CHECK-NEXT:  rel.map
// CHECK:       sql.decode %{{.*}} in "t"[1]
rel.query {
  %t = rel.scan "t" rows 9 [@a : !sql.integer from 0 <>, @s : !sql.text from 1 <not_null> dictionary 3]
  %g = rel.aggregate %t by [@s : !sql.text, @a : !sql.integer] []
  %h = rel.aggregate %g by [@s : !sql.text] [@n : !sql.bigint = count()]
  rel.output %h [@s : !sql.text, @n : !sql.bigint] as ["s", "n"]
}

// -----

// There are no codes without a dictionary.
// CHECK-LABEL: rel.query
// CHECK:       by [@s : !sql.text]
rel.query {
  %t = rel.scan "t" rows 9 [@s : !sql.text from 0 <>]
  %g = rel.aggregate %t by [@s : !sql.text] []
  rel.output %g [@s : !sql.text] as ["s"]
}
