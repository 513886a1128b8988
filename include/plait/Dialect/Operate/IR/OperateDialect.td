#ifndef PLAIT_OPERATE_DIALECT_TD
#define PLAIT_OPERATE_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"

def Operate_Dialect : Dialect {
  let name = "operate";
  let cppNamespace = "::mlir::operate";
  let summary = "Pipelines over batches of rows";
  let description = [{
    A pipeline is a `func.func` that takes batches from one source, passes each
    through a chain of ops, and feeds what is left to a state. Every worker runs
    it, drawing morsels from one shared cursor. An `operate.plan` says in which
    order the pipelines run, and which states they read.

    For each kind of state, `Init` makes a worker's own, `Source` feeds it,
    `Merge` joins two, and `Sink` yields the rows of the finished one.

    A batch between two ops is never stored: lowering fuses a chain into one
    loop over rows. So a batch has at most one user.
  }];
  let dependentDialects = ["::mlir::sql::SqlDialect"];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

/// Values of the type print as `%valueName`.
class Operate_Type<string name, string valueName>
    : TypeDef<Operate_Dialect, name, [OpAsmTypeInterface]> {
  let mnemonic = !tolower(name);
  let extraClassDeclaration = [{
    void getAsmName(OpAsmSetNameFn setName) const { setName("}] # valueName # [{"); }
  }];
}

def Operate_BatchType : Operate_Type<"Batch", "batch"> {
  let summary = "some rows";
}

def Operate_ScanContextType : Operate_Type<"ScanContext", "scan"> {
  let summary = "a worker's cursor into a source";
}

class Operate_StateType<string name, string valueName>
    : Operate_Type<name # "Context", valueName> {
  let parameters = (ins "::mlir::operate::SchemaAttr":$schema);
  let assemblyFormat = "`<` qualified($schema) `>`";
}

def Operate_PlainAggregateType : Operate_StateType<"PlainAggregate", "agg"> {
  let summary = "the accumulators of an aggregation without keys";
}

def Operate_GroupAggregateType : Operate_StateType<"GroupAggregate", "groups"> {
  let summary = "accumulators for each group";
}

def Operate_HashJoinType : Operate_StateType<"HashJoin", "join"> {
  let summary = "the build side of a join";
}

def Operate_BufferType : Operate_StateType<"Buffer", "buffer"> {
  let summary = "rows kept in order";
}

def Operate_State : AnyTypeOf<[Operate_PlainAggregateType,
    Operate_GroupAggregateType, Operate_HashJoinType, Operate_BufferType]>;

#endif // PLAIT_OPERATE_DIALECT_TD
