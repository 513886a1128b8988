#include "plait/Catalog/Window.h"
#include "plait/Dialect/Sql/IR/Sql.h"

using namespace mlir;
using namespace mlir::sql;

SmallVector<plait::LogicalType>
sql::logicalTypes(ArrayRef<ColumnAttr> columns) {
  return llvm::map_to_vector(
      columns, [](ColumnAttr column) { return column.getType().getLogical(); });
}

static ParseResult parseBound(AsmParser &parser, Attribute &bound) {
  if (succeeded(parser.parseOptionalKeyword("unbounded")))
    return success();
  int64_t offset = 0;
  const OptionalParseResult number = parser.parseOptionalInteger(offset);
  bound = number.has_value() ? parser.getBuilder().getI64IntegerAttr(offset)
                             : ColumnAttr::parse(parser, {});
  return number.has_value() ? *number : success(bound != nullptr);
}

static void printBound(AsmPrinter &printer, Attribute bound) {
  if (!bound)
    printer << "unbounded";
  else if (const auto offset = dyn_cast<IntegerAttr>(bound))
    printer << offset.getInt();
  else
    cast<ColumnAttr>(bound).print(printer);
}

Attribute FrameAttr::parse(AsmParser &parser, Type) {
  const SMLoc loc = parser.getCurrentLocation();
  const bool groups = succeeded(parser.parseOptionalKeyword("groups"));
  Attribute start;
  Attribute end;
  ColumnAttr key;
  if ((!groups && parser.parseKeyword("rows")) || parser.parseLSquare() ||
      parseBound(parser, start) || parser.parseComma() ||
      parseBound(parser, end) || parser.parseRSquare() ||
      (succeeded(parser.parseOptionalKeyword("of")) &&
       parser.parseCustomAttributeWithFallback(key)))
    return {};
  return parser.getChecked<FrameAttr>(loc, parser.getContext(), groups, start,
                                      end, key);
}

void FrameAttr::print(AsmPrinter &printer) const {
  printer << (getGroups() ? "groups [" : "rows [");
  printBound(printer, getStart());
  printer << ", ";
  printBound(printer, getEnd());
  printer << ']';
  if (getKey()) {
    printer << " of ";
    getKey().print(printer);
  }
}

LogicalResult FrameAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                bool, Attribute start, Attribute end,
                                ColumnAttr key) {
  for (const Attribute bound : {start, end}) {
    const auto column = llvm::dyn_cast_if_present<ColumnAttr>(bound);
    if (bound && !llvm::isa<IntegerAttr>(bound) &&
        (!column || !key || column.getType() != key.getType()))
      return emitError()
             << "a bound is a number, or a column of its key's type";
  }
  return success();
}

LogicalResult WindowAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 ColumnAttr result, StringAttr function,
                                 ColumnsAttr arguments, FrameAttr) {
  if (!plait::windowCanGive(function.getValue(), result.getType().getLogical(),
                            logicalTypes(arguments)))
    return emitError() << "no window function " << function << " gives "
                       << result.getType() << " for such arguments";
  return success();
}

SmallVector<ColumnAttr> WindowAttr::getReadColumns() const {
  SmallVector<ColumnAttr> columns(getArguments().getValue());
  const FrameAttr frame = getFrame();
  for (const Attribute part :
       {frame.getStart(), frame.getEnd(), Attribute(frame.getKey())})
    if (const auto column = llvm::dyn_cast_if_present<ColumnAttr>(part))
      columns.push_back(column);
  return columns;
}
