// RUN: plait-opt %s --split-input-file --cluster-cut-fragments --verify-diagnostics

// expected-error @below {{must hold exactly one rel.query}}
cluster.fragment "f" parts 1 {
  %t = rel.scan "t" rows 9 []
}

// -----

// expected-error @below {{runs on the client, and so must have one part}}
cluster.fragment "f" parts 2 client {
  rel.query {
    %t = rel.scan "t" rows 9 [@a : !sql.integer from 0 <>]
    rel.output %t [@a : !sql.integer] as ["a"]
  }
}

// -----

// expected-error @below {{has buckets but no keys}}
cluster.fragment "f" parts 2 into 2 {
  rel.query {
    %t = rel.scan "t" rows 9 [@a : !sql.integer from 0 <>]
    rel.output %t [@a : !sql.integer] as ["a"]
  }
}

// -----

// expected-error @below {{which it does not give}}
cluster.fragment "f" parts 2 hashes [@b : !sql.integer] into 2 {
  rel.query {
    %t = rel.scan "t" rows 9 [@a : !sql.integer from 0 <>]
    rel.output %t [@a : !sql.integer] as ["a"]
  }
}

// -----

// expected-error @below {{must hold exactly one rel.query, for one worker or more}}
module {}
