#ifndef PLAIT_REL_OPS_TD
#define PLAIT_REL_OPS_TD

include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "plait/Dialect/Rel/IR/RelAttributes.td"
include "plait/Dialect/Rel/IR/RelInterfaces.td"

class Rel_Op<string mnemonic, list<Trait> traits = []>
    : Op<Rel_Dialect, mnemonic, traits>;

class Rel_Operator<string mnemonic, list<Trait> traits = []>
    : Rel_Op<mnemonic, traits # [
        Pure, DeclareOpInterfaceMethods<Rel_OperatorInterface>]> {
  let results = (outs Rel_RelationType:$result);
}

def Rel_Count : ConfinedAttr<I64Attr, [IntNonNegative]>;

def Rel_QueryOp : Rel_Op<"query", [
    IsolatedFromAbove, NoRegionArguments, SingleBlock]> {
  let summary = "A query: operators, then a `rel.output`";
  let description = [{
    Verifies that each column is defined once, and is read only where an input
    or the left side of an enclosing lateral join provides it.
  }];
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "attr-dict-with-keyword $bodyRegion";
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{ OutputOp getOutput(); }];
}

def Rel_OutputOp : Rel_Op<"output", [Terminator, HasParent<"QueryOp">]> {
  let summary = "Names the columns of a query's result; one may come twice";
  let arguments = (ins Rel_RelationType:$input, Sql_ColumnsAttr:$columns,
                       StrArrayAttr:$names);
  let assemblyFormat = "$input $columns `as` $names attr-dict";
  let hasVerifier = 1;
}

def Rel_ScanOp : Rel_Operator<"scan"> {
  let summary = "The rows of a table";
  let description = [{
    `table` is a key of the statement's `plait::TableSet`. `rows` is an
    estimate, unless `exact`.
  }];
  let arguments = (ins StrAttr:$table, Rel_FieldsAttr:$fields, Rel_Count:$rows,
                       UnitAttr:$exact);
  let assemblyFormat =
      "$table `rows` $rows (`exact` $exact^)? $fields attr-dict";
}

def Rel_ValuesOp : Rel_Operator<"values"> {
  let summary = "Rows of literals; there may be no rows, or no columns";
  let arguments = (ins Sql_ColumnsAttr:$columns, Rel_RowsAttr:$rows);
  let assemblyFormat = "$columns `rows` $rows attr-dict";
  let hasVerifier = 1;
}

def Rel_FilterOp : Rel_Operator<"filter", [IsolatedFromAbove]> {
  let summary = "Keeps the rows for which all conditions are true";
  let arguments = (ins Rel_RelationType:$input);
  let regions = (region Sql_Conditions:$conditions);
  let assemblyFormat = "$input attr-dict-with-keyword $conditions";
}

def Rel_MapOp : Rel_Operator<"map", [IsolatedFromAbove]> {
  let summary = "Adds a column for each expression, and keeps the others";
  let arguments = (ins Rel_RelationType:$input, Sql_ColumnsAttr:$columns);
  let regions = (region Sql_Expressions:$expressions);
  let assemblyFormat = "$input $columns attr-dict-with-keyword $expressions";
  let hasRegionVerifier = 1;
}

def Rel_JoinOp : Rel_Operator<"join", [IsolatedFromAbove]> {
  let summary = "Pairs the rows for which all conditions are true";
  let description = [{
    | Kind | Result |
    |---|---|
    | `inner` | Each pair |
    | `left` | Also each left row without a partner, its right columns NULL |
    | `full` | Also each right row without one |
    | `semi`, `anti` | Each left row that has a partner, or has none |
    | `mark` | Each left row, with `marker` saying whether it has a partner |
    | `single` | As `left` with one partner at most; `marker` says that there were more |

    The last condition of a `three_valued` mark join is the test of an IN or an
    ANY: the marker is its three-valued OR over the pairs that pass the others.

    The right side of a `lateral` join may read the left side's columns. That is
    how the binder writes every subquery. A `full` join cannot be lateral.

    The hash table is built of the right side, unless `build_left`, which
    `single` and `three_valued` joins do not allow.
  }];
  let arguments = (ins Rel_JoinKind:$kind, Rel_RelationType:$left,
                       Rel_RelationType:$right,
                       OptionalAttr<Sql_ColumnAttr>:$marker,
                       UnitAttr:$three_valued, UnitAttr:$lateral,
                       UnitAttr:$build_left);
  let regions = (region Sql_Conditions:$conditions);
  let builders = [
    OpBuilder<(ins "JoinKind":$kind, "Value":$left, "Value":$right), [{
      build($_builder, $_state, kind, left, right, sql::ColumnAttr());
    }]>
  ];
  let assemblyFormat = [{
    $kind $left `,` $right
    oilist(`lateral` $lateral | `three_valued` $three_valued |
           `build_left` $build_left)
    (`marker` $marker^)? attr-dict-with-keyword $conditions
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// Whether the result has the right side's columns.
    bool keepsRightColumns() {
      return getKind() != JoinKind::Semi && getKind() != JoinKind::Anti &&
             getKind() != JoinKind::Mark;
    }
  }];
}

def Rel_AggregateOp : Rel_Operator<"aggregate"> {
  let summary = "A row for each group: its keys and its aggregates";
  let description = [{
    NULL is a key like any other. Without keys there is always one group, even
    of no rows.
  }];
  let arguments = (ins Rel_RelationType:$input, Sql_ColumnsAttr:$keys,
                       Rel_AggregationsAttr:$aggregations);
  let assemblyFormat = "$input `by` $keys $aggregations attr-dict";
}

def Rel_SortOp : Rel_Operator<"sort"> {
  let summary = "Orders rows, and may keep a slice of them";
  let description = [{
    Filters, maps and limits above keep the order. With `per n`, `limit` and
    `offset` count afresh in each run of rows that agree on the first n keys.
  }];
  let arguments = (ins Rel_RelationType:$input, Rel_SortKeysAttr:$keys,
                       OptionalAttr<Rel_Count>:$limit,
                       DefaultValuedAttr<Rel_Count, "0">:$offset,
                       DefaultValuedAttr<Rel_Count, "0">:$per);
  let assemblyFormat = [{
    $input `by` $keys (`limit` $limit^)? (`offset` $offset^)? (`per` $per^)?
    attr-dict
  }];
  let hasVerifier = 1;
}

def Rel_LimitOp : Rel_Operator<"limit"> {
  let summary = "Skips `offset` rows, and keeps `limit` of the rest";
  let arguments = (ins Rel_RelationType:$input, OptionalAttr<Rel_Count>:$limit,
                       DefaultValuedAttr<Rel_Count, "0">:$offset);
  let assemblyFormat = "$input (`to` $limit^)? (`offset` $offset^)? attr-dict";
}

def Rel_UnionOp : Rel_Operator<"union", [Sql_HasOperands]> {
  let summary = "The rows of each input in turn, duplicates included";
  let description = [{
    `sources` lists, for each input, the columns that become `columns`.
  }];
  let arguments = (ins Variadic<Rel_RelationType>:$inputs,
                       Sql_ColumnsAttr:$columns, Rel_ColumnListsAttr:$sources);
  let assemblyFormat = "$inputs $columns `from` $sources attr-dict";
  let hasVerifier = 1;
}

def Rel_ReferenceOp : Rel_Operator<"reference"> {
  let summary = "Reads a relation under new column names";
  let description = [{
    A relation with several references, such as a CTE, is computed once.
  }];
  let arguments = (ins Rel_RelationType:$input, Sql_ColumnsAttr:$columns,
                       Sql_ColumnsAttr:$sources);
  let assemblyFormat = "$input $columns `from` $sources attr-dict";
  let hasVerifier = 1;
}

def Rel_ExpandOp : Rel_Operator<"expand"> {
  let summary = "Repeats each row `count` times, numbering the copies from 0";
  let description = [{
    A NULL or negative count gives no copy. UNNEST and series are built on this.
  }];
  let arguments = (ins Rel_RelationType:$input, Sql_ColumnAttr:$count,
                       Sql_ColumnAttr:$index);
  let assemblyFormat = "$input `by` $count `as` $index attr-dict";
  let hasVerifier = 1;
}

def Rel_DrawOp : Rel_Operator<"draw"> {
  let summary = "Adds a column of random numbers from 0 to below 1";
  let description = [{
    It is no expression, since the optimiser copies and merges those.
  }];
  let arguments = (ins Rel_RelationType:$input, Sql_ColumnAttr:$column);
  let assemblyFormat = "$input `as` $column attr-dict";
  let hasVerifier = 1;
}

def Rel_WindowOp : Rel_Operator<"window"> {
  let summary = "Adds a column for each call, computed over the row's partition";
  let description = [{ Rows that agree on all of `order` are peers. }];
  let arguments = (ins Rel_RelationType:$input, Sql_ColumnsAttr:$partition,
                       Rel_SortKeysAttr:$order, Sql_WindowsAttr:$calls);
  let assemblyFormat =
      "$input `partition` $partition `order` $order $calls attr-dict";
  let hasVerifier = 1;
}

def Rel_RecursiveOp : Rel_Operator<"recursive"> {
  let summary = "The rows of a seed, and of each round of a step";
  let description = [{
    The inputs are the seed and the step, and `sources` is as in `rel.union`.
    Within the step, a `rel.working` of the same `name` has the rows that the
    round before added. Rounds go on until one adds none. If `distinct`, a row
    that has come before is not added. Neither input may be correlated.
  }];
  let arguments = (ins StrAttr:$name, Rel_RelationType:$seed,
                       Rel_RelationType:$step, Sql_ColumnsAttr:$columns,
                       Rel_ColumnListsAttr:$sources, UnitAttr:$distinct);
  let assemblyFormat = [{
    $name $seed `,` $step (`distinct` $distinct^)? $columns `from` $sources
    attr-dict
  }];
  let hasVerifier = 1;
}

def Rel_WorkingOp : Rel_Operator<"working"> {
  let summary = "The last round's rows of a `rel.recursive`, under new names";
  let arguments = (ins StrAttr:$name, Sql_ColumnsAttr:$columns);
  let assemblyFormat = "$name $columns attr-dict";
  let hasVerifier = 1;
}

#endif // PLAIT_REL_OPS_TD
