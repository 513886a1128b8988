#include "plait/Dialect/Operate/IR/Operate.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::operate;

#include "plait/Dialect/Operate/IR/OperateEnums.cpp.inc"
#include "plait/Dialect/Operate/IR/OperateOpsDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "plait/Dialect/Operate/IR/OperateAttributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "plait/Dialect/Operate/IR/OperateOpsTypes.cpp.inc"

namespace {

/// Prints each schema once, above the module.
struct SchemaAliases final : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attribute, raw_ostream &os) const override {
    if (!isa<SchemaAttr>(attribute))
      return AliasResult::NoAlias;
    os << "schema";
    return AliasResult::FinalAlias;
  }
};

} // namespace

void OperateDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "plait/Dialect/Operate/IR/OperateOpsTypes.cpp.inc"
      >();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "plait/Dialect/Operate/IR/OperateAttributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "plait/Dialect/Operate/IR/OperateOps.cpp.inc"
      >();
  addInterfaces<SchemaAliases>();
}

SchemaAttr operate::schemaOf(Type state) {
  return llvm::TypeSwitch<Type, SchemaAttr>(state)
      .Case<PlainAggregateContextType, GroupAggregateContextType,
            HashJoinContextType, BufferContextType>(
          [](auto type) { return type.getSchema(); })
      .Default([](Type) { return nullptr; });
}

LogicalResult SlotAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               sql::ColumnAttr, sql::FactsAttr,
                               std::optional<Accumulator> accumulator,
                               StringAttr kernel) {
  if ((accumulator == Accumulator::Kernel) !=
      (kernel && plait::findAggregate(kernel.getValue())))
    return emitError() << "a kernel, and nothing else, names a known aggregate";
  return success();
}

const plait::Aggregate *SlotAttr::aggregate() const {
  return getKernel() ? plait::findAggregate(getKernel().getValue()) : nullptr;
}

bool SlotAttr::isUnboundedSum() const {
  if (getAccumulator() != Accumulator::Sum || !logicalType().isIntegerBacked())
    return false;
  // A range that analysis had to cut short ends where the type's does.
  const plait::IntegerRange limits = logicalType().range();
  return facts().range.min == limits.min || facts().range.max == limits.max;
}

bool SchemaAttr::isSmallIntegerKey(size_t index) const {
  if (index >= getKeys().size())
    return false;
  const SlotAttr key = getKeys()[index];
  return !key.getFacts().getNullable() &&
         key.narrowestType() <= plait::PhysicalType::Int64;
}

double SchemaAttr::keyCombinations() const {
  double combinations = 1;
  for (const SlotAttr key : getKeys()) {
    if (key.narrowestType() > plait::PhysicalType::Int64)
      return std::numeric_limits<double>::infinity();
    const sql::Facts facts = key.facts();
    combinations *= static_cast<double>(facts.range.max - facts.range.min + 1 +
                                        (facts.nullable ? 1 : 0));
  }
  return combinations;
}
