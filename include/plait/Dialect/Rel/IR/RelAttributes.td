#ifndef PLAIT_REL_ATTRIBUTES_TD
#define PLAIT_REL_ATTRIBUTES_TD

include "plait/Dialect/Rel/IR/RelDialect.td"
include "plait/Dialect/Rel/IR/RelEnums.td"
include "plait/Dialect/Sql/IR/SqlAttributes.td"

class Rel_Attr<string name, string attrMnemonic> : AttrDef<Rel_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Rel_FieldAttr : Rel_Attr<"Field", "field"> {
  let summary = "A column as read from a table, with its statistics";
  let description = [{
    `index` is the position in the table's schema. `distinct` is an estimate,
    and `dictionary` the size of a string column's table-wide dictionary; each
    is 0 where there is none. An integer column over a string field reads
    positions in that dictionary.
  }];
  let parameters = (ins "::mlir::sql::ColumnAttr":$column, "unsigned":$index,
                        "::mlir::sql::FactsAttr":$facts,
                        DefaultValuedParameter<"uint64_t", "0">:$distinct,
                        DefaultValuedParameter<"unsigned", "0">:$dictionary);
  let assemblyFormat = [{
    `` $column `from` $index ` ` $facts (`distinct` $distinct^)?
    (`dictionary` $dictionary^)?
  }];
}

def Rel_FieldsAttr : Sql_ListAttr<Rel_Dialect, "Fields", "fields", "FieldAttr">;

def Rel_AggregationAttr : Rel_Attr<"Aggregation", "aggregation"> {
  let summary = "One aggregate of a group";
  let description = [{
    `@total : !sql.bigint = sum(@units : !sql.integer)`. Every kind skips rows
    whose argument is NULL, and all but `count` give NULL if no row is left.
    `count()` counts rows. `sum` gives a DOUBLE for a DOUBLE, and for an exact
    number any exact type of the same scale; a total that this cannot hold is an
    error. `any` picks any value. `kernel "name"` is a `plait::Aggregate`, and
    treats NULL as that says. With `distinct`, a kernel of two parameters is
    given each value of the one argument, and how often that came. SQL's other
    aggregates are built from these.
  }];
  let parameters = (ins "::mlir::sql::ColumnAttr":$result,
                        EnumParameter<Rel_AggregateKind>:$kind,
                        ArrayRefParameter<"::mlir::sql::ColumnAttr">:$arguments,
                        "bool":$distinct, "StringAttr":$kernel);
  let builders = [AttrBuilder<(ins "::mlir::sql::ColumnAttr":$result,
      "AggregateKind":$kind, "ArrayRef<::mlir::sql::ColumnAttr>":$arguments,
      "bool":$distinct), [{
    return $_get($_ctxt, result, kind, arguments, distinct, StringAttr());
  }]>];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Rel_AggregationsAttr
    : Sql_ListAttr<Rel_Dialect, "Aggregations", "aggregations", "AggregationAttr">;

def Rel_SortKeyAttr : Rel_Attr<"SortKey", "sort_key"> {
  let summary = "A column to sort by: `@day : !sql.date desc nulls_first`";
  let parameters = (ins "::mlir::sql::ColumnAttr":$column, "bool":$descending,
                        "bool":$nullsFirst);
  let hasCustomAssemblyFormat = 1;
}

def Rel_SortKeysAttr
    : Sql_ListAttr<Rel_Dialect, "SortKeys", "sort_keys", "SortKeyAttr">;

def Rel_ColumnListsAttr : Sql_ListAttr<Rel_Dialect, "ColumnLists",
    "column_lists", "::mlir::sql::ColumnsAttr">;

def Rel_RowsAttr
    : Sql_ListAttr<Rel_Dialect, "Rows", "rows", "::mlir::sql::LiteralsAttr">;

#endif // PLAIT_REL_ATTRIBUTES_TD
