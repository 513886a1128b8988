// RUN: plait-opt %s --emit-bytecode | plait-opt | plait-opt | FileCheck %s

// CHECK: cluster.files "t" pieces 2 {format = "csv", paths = ["a.csv", "b.csv"], revised}
cluster.files "t" pieces 2 {format = "csv", paths = ["a.csv", "b.csv"], revised}
// CHECK: cluster.function "twice" from "f.toy" as "def twice(x) { return x + x; }"
cluster.function "twice" from "f.toy" as "def twice(x) { return x + x; }"
// CHECK: cluster.kernel "twice.1" of "twice" [!sql.real] sizes [3] arrays [true]
cluster.kernel "twice.1" of "twice" [!sql.real] sizes [3] arrays [true]

// CHECK: cluster.fragment "f" parts 2 hashes [@a : !sql.integer] into 3 {
cluster.fragment "f" parts 2 hashes [@a : !sql.integer] into 3 {
  rel.query {
    // CHECK: rel.scan "t" rows 9 [@a : !sql.integer from 0 <not_null>] {cluster.split}
    %t = rel.scan "t" rows 9 [@a : !sql.integer from 0 <not_null>] {cluster.split}
    rel.output %t [@a : !sql.integer] as ["a"]
  }
}

// Literals survive bytecode.
rel.query {
  // CHECK: rows {{\[\[}}null : !sql.double], ["-0" : !sql.double]]
  %v = rel.values [@x : !sql.double] rows [[null : !sql.double], ["-0" : !sql.double]]
  %m = rel.map %v [@y : !sql.text] {
    // CHECK: sql.constant null : !sql.text
    %null = sql.constant null : !sql.text
    sql.yield %null : !sql.text
  }
  rel.output %m [@y : !sql.text] as ["y"]
}
