#include "plait/Catalog/Aggregate.h"
#include "plait/Dialect/Rel/IR/Rel.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FoldInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;

#include "plait/Dialect/Rel/IR/RelEnums.cpp.inc"
#include "plait/Dialect/Rel/IR/RelInterfaces.cpp.inc"
#include "plait/Dialect/Rel/IR/RelOpsDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "plait/Dialect/Rel/IR/RelOpsTypes.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "plait/Dialect/Rel/IR/RelAttributes.cpp.inc"

namespace {

/// Leaves the literals of rows to `sql`, which does not write them as text.
struct RowsBytecode final : BytecodeDialectInterface {
  explicit RowsBytecode(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  LogicalResult writeAttribute(Attribute attribute,
                               DialectBytecodeWriter &writer) const override {
    const auto rows = dyn_cast<RowsAttr>(attribute);
    if (rows)
      writer.writeAttributes(rows.getValue());
    return success(rows != nullptr);
  }

  Attribute readAttribute(DialectBytecodeReader &reader) const override {
    SmallVector<sql::LiteralsAttr> rows;
    return failed(reader.readAttributes(rows))
               ? Attribute()
               : RowsAttr::get(getContext(), rows);
  }
};

} // namespace

void RelDialect::initialize() {
  addInterfaces<RowsBytecode>();
  addTypes<RelationType>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "plait/Dialect/Rel/IR/RelAttributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "plait/Dialect/Rel/IR/RelOps.cpp.inc"
      >();
}

Attribute AggregationAttr::parse(AsmParser &parser, Type) {
  const SMLoc loc = parser.getCurrentLocation();
  ColumnAttr result;
  if (parser.parseCustomAttributeWithFallback(result) || parser.parseEqual())
    return {};
  const FailureOr<AggregateKind> kind =
      FieldParser<AggregateKind>::parse(parser);
  StringAttr kernel;
  if (failed(kind) ||
      (*kind == AggregateKind::Kernel && parser.parseAttribute(kernel)))
    return {};
  const bool distinct = succeeded(parser.parseOptionalKeyword("distinct"));
  SmallVector<ColumnAttr> arguments;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
        return parser.parseCustomAttributeWithFallback(
            arguments.emplace_back());
      }))
    return {};
  return parser.getChecked<AggregationAttr>(loc, parser.getContext(), result,
                                            *kind, ArrayRef(arguments),
                                            distinct, kernel);
}

void AggregationAttr::print(AsmPrinter &printer) const {
  printer.printStrippedAttrOrType(getResult());
  printer << " = " << stringifyEnum(getKind());
  if (getKernel())
    printer << ' ' << getKernel();
  printer << (getDistinct() ? " distinct(" : "(");
  printer.printStrippedAttrOrType(getArguments());
  printer << ')';
}

static bool canGive(AggregateKind kind, plait::LogicalType argument,
                    plait::LogicalType result) {
  if (kind == AggregateKind::Count)
    return result.id == plait::TypeId::BigInt;
  if (kind != AggregateKind::Sum)
    return result == argument;
  if (argument.id == plait::TypeId::Double)
    return result == argument;
  return argument.isExactNumeric() && result.isExactNumeric() &&
         argument.scale == result.scale;
}

LogicalResult
AggregationAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                        ColumnAttr result, AggregateKind kind,
                        ArrayRef<ColumnAttr> arguments, bool distinct,
                        StringAttr kernel) {
  if (kind == AggregateKind::Kernel) {
    const plait::Aggregate *entry =
        kernel ? plait::findAggregate(kernel.getValue()) : nullptr;
    SmallVector<plait::LogicalType> types = sql::logicalTypes(arguments);
    if (entry && distinct && entry->arity == 2)
      types.emplace_back(plait::TypeId::BigInt);
    if (!entry || (distinct && arguments.size() != 1) ||
        !entry->gives(result.getType().getLogical(), types))
      return emitError() << "no such kernel gives " << result.getType()
                         << " for such arguments";
    return success();
  }
  const bool countsRows =
      kind == AggregateKind::Count && arguments.empty() && !distinct;
  if (arguments.size() != 1 && !countsRows)
    return emitError() << stringifyEnum(kind) << " takes one argument";
  const plait::LogicalType argument =
      countsRows ? plait::LogicalType() : arguments[0].getType().getLogical();
  if (!canGive(kind, argument, result.getType().getLogical()))
    return emitError() << stringifyEnum(kind) << " of " << argument.str()
                       << " cannot give " << result.getType();
  return success();
}

Attribute SortKeyAttr::parse(AsmParser &parser, Type) {
  ColumnAttr column;
  if (parser.parseCustomAttributeWithFallback(column))
    return {};
  const bool descending = succeeded(parser.parseOptionalKeyword("desc"));
  const bool nullsFirst = succeeded(parser.parseOptionalKeyword("nulls_first"));
  return get(parser.getContext(), column, descending, nullsFirst);
}

void SortKeyAttr::print(AsmPrinter &printer) const {
  printer.printStrippedAttrOrType(getColumn());
  printer << (getDescending() ? " desc" : "")
          << (getNullsFirst() ? " nulls_first" : "");
}
