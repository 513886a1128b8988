// RUN: plait-opt %s --split-input-file --verify-diagnostics | plait-opt | FileCheck %s

// CHECK-LABEL: func.func @nested_types_and_literals_parse_back(
// CHECK-SAME:    !sql.map<text, array<real, 3>>
// CHECK-SAME:    !sql.struct<uuid, ubigint>
// CHECK-NEXT:    sql.constant "[{'a b': 'x, y'}, NULL]" : !sql.list<struct<"a b": text>>
// CHECK-NEXT:    sql.call "map_keys"(%{{.*}}) : ({{.*}}) -> !sql.list<text>
func.func @nested_types_and_literals_parse_back(
    %map: !sql.map<text, array<real, 3>>, %row: !sql.struct<uuid, ubigint>) {
  %list = sql.constant "[{'a b': 'x, y'}, NULL]" : !sql.list<struct<"a b": text>>
  %keys = sql.call "map_keys"(%map) : (!sql.map<text, array<real, 3>>) -> !sql.list<text>
  return
}

// -----

func.func @generic_result_follows_from_inputs(%list: !sql.list<date>, %at: !sql.bigint) {
  // expected-error @+1 {{must give DATE}}
  %item = sql.call "list_extract"(%list, %at) : (!sql.list<date>, !sql.bigint) -> !sql.text
  return
}

// -----

func.func @generic_call_casts_nothing(%list: !sql.list<date>, %at: !sql.integer) {
  // expected-error @+1 {{finds no overload of "list_extract"}}
  %item = sql.call "list_extract"(%list, %at) : (!sql.list<date>, !sql.integer) -> !sql.date
  return
}
