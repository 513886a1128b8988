#ifndef PLAIT_OPERATE_OPS_TD
#define PLAIT_OPERATE_OPS_TD

include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "plait/Dialect/Operate/IR/OperateAttributes.td"

class Operate_Op<string mnemonic, list<Trait> traits = []>
    : Op<Operate_Dialect, mnemonic, traits>;

/// An op whose one result prints under a telling name.
class Operate_NamingOp<string mnemonic, string name, Type type,
                       list<Trait> traits = []>
    : Operate_Op<mnemonic, traits # [
        DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let results = (outs type:$result);
  let extraClassDefinition = [{
    void $cppClass::getAsmResultNames(OpAsmSetValueNameFn setName) {
      setName(getResult(), "}] # name # [{");
    }
  }];
}

defvar signature = " attr-dict `:` functional-type(operands, results)";
defvar callFormat = "`(` operands `)`" # !cast<string>(signature);

def Operate_Count : ConfinedAttr<I64Attr, [IntNonNegative]>;

def Operate_PlanOp : Operate_Op<"plan", [
    IsolatedFromAbove, NoRegionArguments, SingleBlock]> {
  let summary = "Runs pipelines one after another, and names the result";
  let regions = (region SizedRegion<1>:$bodyRegion);
  let assemblyFormat = "attr-dict-with-keyword $bodyRegion";
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{ ResultOp getResultOp(); }];
}

def Operate_RunOp : Operate_Op<"run", [
    AttrSizedOperandSegments, ParentOneOf<["PlanOp", "IterateOp"]>,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a pipeline on every worker";
  let description = [{
    `inputs` are the pipeline's arguments, after the worker. A pipeline that
    `continues` a state adds to it, as the branches of a union do. Before a
    state is first read the workers' shares are joined, an aggregation's with
    the function `merge`. `rows` estimates how often the hottest loop turns.
  }];
  let arguments = (ins FlatSymbolRefAttr:$pipeline,
                       Variadic<Operate_State>:$inputs,
                       Optional<Operate_State>:$continued,
                       OptionalAttr<FlatSymbolRefAttr>:$merge,
                       Operate_Count:$rows);
  let results = (outs Optional<AnyType>:$result);
  let assemblyFormat = [{
    $pipeline `(` $inputs `)` `rows` $rows (`merge` $merge^)?
    (`continues` $continued^ `:` type($continued))? attr-dict
    `:` functional-type($inputs, results)
  }];
}

def Operate_IterateOp : Operate_Op<"iterate", [
    SingleBlock, ParentOneOf<["PlanOp", "IterateOp"]>,
    AllTypesMatch<["seed", "result"]>]> {
  let summary = "Runs the rounds of a recursive query";
  let description = [{
    The block's argument has the rows that the last round added, at first those
    of `seed`. The result has the rows of all rounds; if `distinct`, each once.
    Rounds end when one adds no row, or when there are `enough`.
  }];
  let arguments = (ins Operate_BufferType:$seed, UnitAttr:$distinct,
                       OptionalAttr<Operate_Count>:$enough);
  let results = (outs Operate_BufferType:$result);
  let regions = (region SizedRegion<1>:$round);
  let assemblyFormat = [{
    $seed `:` qualified(type($seed)) attr-dict-with-keyword $round
  }];
  let hasRegionVerifier = 1;
}

def Operate_NextOp : Operate_Op<"next", [Terminator, HasParent<"IterateOp">]> {
  let summary = "Ends a round with the rows that it found";
  let arguments = (ins Operate_BufferType:$rows);
  let assemblyFormat = "$rows attr-dict `:` qualified(type($rows))";
}

def Operate_ResultOp : Operate_Op<"result", [Terminator, HasParent<"PlanOp">]> {
  let summary = "The query's columns: a buffer's first, or any of a last batch";
  let arguments = (ins AnyTypeOf<[Operate_BufferType, Operate_BatchType]>:$rows,
                       Operate_SlotsAttr:$columns);
  let assemblyFormat = "$rows $columns attr-dict `:` type($rows)";
  let hasVerifier = 1;
}

def Operate_ScanInitOp
    : Operate_NamingOp<"scanInit", "scan", Operate_ScanContextType,
                       [IsolatedFromAbove]> {
  let summary = "Opens a table";
  let description = [{
    Batches have the columns `cols`. The scan itself tests the conditions of
    `filters`, which read the columns `tested`. For each of `joins` it may drop
    the rows that have no partner there, judging by one key: the one that
    `join_keys` gives at the same place, which is the field in `join_fields`.
  }];
  let arguments = (ins Variadic<Operate_HashJoinType>:$joins,
                       Operate_Count:$batch_size,
                       TypedArrayAttrBase<Operate_FieldAttr, "fields">:$cols,
                       StrAttr:$table,
                       OptionalAttr<Operate_FieldsAttr>:$tested,
                       OptionalAttr<DenseI32ArrayAttr>:$join_fields,
                       OptionalAttr<DenseI32ArrayAttr>:$join_keys,
                       UnitAttr:$lasting_strings);
  let regions = (region MaxSizedRegion<1>:$filters);
  let assemblyFormat = [{
    (`(` $joins^ `)`)? (`tests` $tested^ $filters)?
  }] # !cast<string>(signature);
  let hasRegionVerifier = 1;
}

def Operate_ValuesInitOp
    : Operate_NamingOp<"valuesInit", "scan", Operate_ScanContextType> {
  let summary = "Opens rows of literals";
  let arguments = (ins Operate_SlotsAttr:$columns, Operate_RowsAttr:$rows);
  let assemblyFormat = "$columns `rows` $rows" # !cast<string>(signature);
  let hasVerifier = 1;
}

def Operate_HasMoreBatchOp : Operate_NamingOp<"check_hasMoreBatch", "more", I1> {
  let summary = "Advances to the next batch";
  let description = [{
    False at the end of the source, after an error or a cancellation, once a
    limit is met, and while the output queue is full. In the last case the
    pipeline is called again later, and goes on where it stopped.
  }];
  let arguments = (ins Operate_ScanContextType:$scan);
  let assemblyFormat = callFormat;
}

def Operate_ScanNextOp : Operate_NamingOp<"scanNext", "batch", Operate_BatchType> {
  let summary = "The current batch";
  let arguments = (ins Operate_ScanContextType:$scan);
  let assemblyFormat = callFormat;
}

def Operate_ScanDestroyOp : Operate_Op<"scanDestroy"> {
  let summary = "Ends the worker's use of a source";
  let arguments = (ins Operate_ScanContextType:$scan);
  let assemblyFormat = callFormat;
}

def Operate_FilterOp
    : Operate_NamingOp<"filter", "kept", Operate_BatchType, [IsolatedFromAbove]> {
  let summary = "Keeps the rows for which all conditions are true";
  let arguments = (ins Operate_BatchType:$batch);
  let regions = (region Sql_Conditions:$conditions);
  let assemblyFormat = "$batch $conditions" # !cast<string>(signature);
}

def Operate_MapOp
    : Operate_NamingOp<"map", "mapped", Operate_BatchType, [IsolatedFromAbove]> {
  let summary = "Adds a column for each expression";
  let arguments = (ins Operate_BatchType:$batch, Sql_ColumnsAttr:$columns);
  let regions = (region Sql_Expressions:$expressions);
  let assemblyFormat = "$batch $columns $expressions" # !cast<string>(signature);
  let hasRegionVerifier = 1;
}

def Operate_ExpandOp : Operate_NamingOp<"expand", "copies", Operate_BatchType> {
  let summary = "Repeats each row `count` times, numbering the copies from 0";
  let arguments = (ins Operate_BatchType:$batch, Sql_ColumnAttr:$count,
                       Sql_ColumnAttr:$index);
  let assemblyFormat = "$batch `by` $count `as` $index" # !cast<string>(signature);
  let hasVerifier = 1;
}

def Operate_DrawOp : Operate_NamingOp<"draw", "drawn", Operate_BatchType> {
  let summary = "Adds a column of random numbers from 0 to below 1";
  let arguments = (ins Operate_BatchType:$batch, Sql_ColumnAttr:$column);
  let assemblyFormat = "$batch `as` $column" # !cast<string>(signature);
  let hasVerifier = 1;
}

def Operate_CountRowsOp
    : Operate_NamingOp<"countRows", "counted", Operate_BatchType> {
  let summary = "Adds the rows that pass to one of the worker's counters";
  let arguments = (ins Operate_BatchType:$batch,
                       ConfinedAttr<I32Attr, [IntNonNegative]>:$counter);
  let assemblyFormat = "$batch `in` $counter" # !cast<string>(signature);
}

class Operate_InitOp<string kind, Type state, dag options = (ins)>
    : Operate_Op<kind # "Init"> {
  let results = (outs state:$result);
  let arguments = !con((ins Index:$worker), options);
  let assemblyFormat = "`(` $worker `)` attr-dict `->` qualified(type($result))";
}

class Operate_SourceOp<string kind, Type state>
    : Operate_Op<kind # "Source", [IsolatedFromAbove]> {
  let description = [{
    `inputs` yields a value for each key of the state's schema, then one for
    each of its values or, of a kernel, each of its arguments; then its ranks.
  }];
  let arguments = (ins Operate_BatchType:$batch, state:$state);
  let regions = (region Sql_Expressions:$inputs);
  let assemblyFormat =
      "`(` $batch `,` $state `)` $inputs attr-dict `:` qualified(type($state))";
  let hasRegionVerifier = 1;
}

class Operate_MergeOp<string kind, Type state>
    : Operate_Op<kind # "Merge", [SameTypeOperands]> {
  let summary = "Adds the accumulators of `from` to those of `into`";
  let arguments = (ins state:$into, state:$from);
  let assemblyFormat =
      "`(` $into `,` $from `)` attr-dict `:` qualified(type($into))";
}

class Operate_SinkOp<string kind, string name, Type state, Type rows,
                     dag options = (ins)>
    : Operate_NamingOp<kind # "Sink", name, rows> {
  let arguments = !con((ins state:$state), options);
  let assemblyFormat = [{
    `(` $state `:` qualified(type($state)) `)` attr-dict `->`
    qualified(type($result))
  }];
}

def Operate_PlainAggregateInitOp
    : Operate_InitOp<"plainAggregate", Operate_PlainAggregateType> {
  let summary = "A worker's accumulators";
}
def Operate_PlainAggregateSourceOp
    : Operate_SourceOp<"plainAggregate", Operate_PlainAggregateType> {
  let summary = "Adds each row to the accumulators";
}
def Operate_PlainAggregateMergeOp
    : Operate_MergeOp<"plainAggregate", Operate_PlainAggregateType>;
def Operate_PlainAggregateSinkOp : Operate_SinkOp<"plainAggregate", "result",
    Operate_PlainAggregateType, Operate_BatchType> {
  let summary = "The one row of totals";
}

def Operate_GroupAggregateInitOp : Operate_InitOp<"groupAggregate",
    Operate_GroupAggregateType, (ins UnitAttr:$dense, UnitAttr:$large)> {
  let summary = "A worker's groups";
  let description = [{
    They lie in a hash table or, if `dense`, in an array with a place for every
    combination of keys. If they are too `large` for the cache, it pays to
    prefetch them.
  }];
  let hasVerifier = 1;
}
def Operate_GroupAggregateSourceOp
    : Operate_SourceOp<"groupAggregate", Operate_GroupAggregateType> {
  let summary = "Adds each row to the accumulators of its group";
}
def Operate_GroupAggregateMergeOp
    : Operate_MergeOp<"groupAggregate", Operate_GroupAggregateType>;
def Operate_GroupAggregateSinkOp : Operate_SinkOp<"groupAggregate", "scan",
    Operate_GroupAggregateType, Operate_ScanContextType> {
  let summary = "Opens the groups";
}

def Operate_HashJoinInitOp : Operate_InitOp<"hashJoin", Operate_HashJoinType> {
  let summary = "A worker's share of a join's build side";
}
def Operate_HashJoinSourceOp : Operate_SourceOp<"hashJoin", Operate_HashJoinType> {
  let summary = "Stores each row under its keys";
}
def Operate_HashJoinSinkOp : Operate_SinkOp<"hashJoin", "scan",
    Operate_HashJoinType, Operate_ScanContextType, (ins Sql_ColumnAttr:$marker)> {
  let summary = "Opens a flagged join's rows; `marker` says which were matched";
  let hasVerifier = 1;
}

def Operate_HashJoinProbeOp : Operate_NamingOp<"hashJoinProbe", "joined",
    Operate_BatchType, [IsolatedFromAbove]> {
  let summary = "Looks for each row's partners";
  let description = [{
    A partner has the keys that `keys` yields, and passes `conditions`, which
    see the columns of both rows. In a flagged join, it is flagged. After the
    keys come the bounds on the schema's ranks, which `conditions` must imply.
    They only save work: a rank or a bound that raises rules nothing out. If the
    table is too `large` for the cache, it pays to prefetch from it.

    | Kind | Result |
    |---|---|
    | `inner` | A row for each partner |
    | `outer` | Also, for a row without one, a row with NULLs in its place |
    | `semi`, `anti` | The rows that have a partner, or have none |
    | `mark` | Each row; `marker` says whether it has a partner |
    | `any` | As `mark`, but NULL where the last condition was at best NULL |
    | `in` | As `mark`, with the NULLs of SQL's `key IN (...)` |
    | `single` | As `outer` with the first partner only; `marker` says that there were more |
    | `flag` | No rows |
  }];
  let arguments = (ins Operate_ProbeKind:$kind, Operate_BatchType:$batch,
                       Operate_HashJoinType:$state,
                       OptionalAttr<Sql_ColumnAttr>:$marker, UnitAttr:$large);
  let regions = (region Sql_Expressions:$keys, Sql_Conditions:$conditions);
  let assemblyFormat = [{
    $kind `(` $batch `,` $state `)` (`marker` $marker^)? `keys` $keys
    `where` $conditions
  }] # !cast<string>(signature);
  let hasRegionVerifier = 1;
}

def Operate_BufferInitOp : Operate_InitOp<"buffer", Operate_BufferType,
    (ins OptionalAttr<Operate_OrdersAttr>:$order,
         OptionalAttr<Operate_Count>:$limit,
         DefaultValuedAttr<Operate_Count, "0">:$offset,
         DefaultValuedAttr<Operate_Count, "0">:$per)> {
  let summary = "A worker's share of a buffer";
  let description = [{
    The finished buffer has its rows in their source's order, or sorted by
    `order`. Of those it skips `offset` and keeps `limit`; with `per` n it counts
    afresh in each run of rows that agree on the first n columns of `order`.
  }];
  let hasVerifier = 1;
}
def Operate_WindowInitOp : Operate_InitOp<"window", Operate_BufferType,
    (ins Operate_OrdersAttr:$order, Operate_Count:$partition,
         Sql_WindowsAttr:$calls)> {
  let summary = "A worker's share of a buffer that computes further columns";
  let description = [{
    The finished buffer is sorted by `order`, whose first `partition` columns
    make the partitions.
  }];
  let hasVerifier = 1;
}
def Operate_BufferSourceOp : Operate_SourceOp<"buffer", Operate_BufferType> {
  let summary = "Appends each row";
}
def Operate_BufferSinkOp : Operate_SinkOp<"buffer", "scan", Operate_BufferType,
                                          Operate_ScanContextType> {
  let summary = "Opens the rows";
}

#endif // PLAIT_OPERATE_OPS_TD
