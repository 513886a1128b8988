#include "plait/Catalog/Cast.h"
#include "plait/Catalog/Generic.h"
#include "plait/Dialect/Sql/IR/Expressions.h"

using namespace mlir;
using namespace mlir::sql;
using plait::LogicalType;
using plait::TypeId;

#define GET_OP_CLASSES
#include "plait/Dialect/Sql/IR/SqlOps.cpp.inc"

LogicalResult sql::verifyColumnType(Operation *op, ColumnAttr column,
                                    TypeId type) {
  if (column.getType().getLogical() != type)
    return op->emitOpError() << "needs " << column.getName() << " to be a "
                             << LogicalType(type).str();
  return success();
}

bool sql::isExpressionRegion(Region &region) {
  return region.hasOneBlock() && region.getNumArguments() == 0 &&
         !region.front().empty() && isa<YieldOp>(region.front().back());
}

bool sql::isConditionRegion(Region &region) {
  const Type boolean = ValueType::get(region.getContext(), TypeId::Boolean);
  return isExpressionRegion(region) &&
         llvm::all_of(yielded(region).getTypes(),
                      [&](Type type) { return type == boolean; });
}

Predicate sql::mirrored(Predicate predicate) {
  switch (predicate) {
  case Predicate::Lt:
    return Predicate::Gt;
  case Predicate::Le:
    return Predicate::Ge;
  case Predicate::Gt:
    return Predicate::Lt;
  case Predicate::Ge:
    return Predicate::Le;
  default:
    return predicate;
  }
}

/// Whether the stored forms of two types mean the same.
static bool differAtMostInPrecision(Type a, Type b) {
  if (logicalType(a).isNested())
    return a == b;
  return logicalType(a).id == logicalType(b).id &&
         logicalType(a).scale == logicalType(b).scale;
}

static LogicalResult verifyAligned(Operation *op) {
  const Type result = op->getResult(0).getType();
  for (const Type operand : op->getOperandTypes())
    if (!differAtMostInPrecision(operand, result))
      return op->emitOpError() << "cannot give " << result << " from "
                               << operand << " without a cast";
  return success();
}

LogicalResult AddOp::verify() { return verifyAligned(*this); }
LogicalResult SubOp::verify() { return verifyAligned(*this); }
LogicalResult ModOp::verify() { return verifyAligned(*this); }

LogicalResult DivOp::verify() {
  if (getType().getLogical().id == TypeId::Decimal)
    return emitOpError() << "takes no decimals; cast them to !sql.double";
  return verifyAligned(*this);
}

LogicalResult MulOp::verify() {
  const LogicalType lhs = getLhs().getType().getLogical();
  const LogicalType rhs = getRhs().getType().getLogical();
  const LogicalType result = getType().getLogical();
  if (lhs.id != TypeId::Decimal || rhs.id != lhs.id || result.id != lhs.id)
    return verifyAligned(*this);
  if (result.scale != lhs.scale + rhs.scale)
    return emitOpError() << "must give scale " << lhs.scale + rhs.scale;
  return success();
}

LogicalResult CompareOp::verify() {
  if (!differAtMostInPrecision(getLhs().getType(), getRhs().getType()))
    return emitOpError() << "cannot compare " << getLhs().getType() << " with "
                         << getRhs().getType() << " without a cast";
  return success();
}

LogicalResult InOp::verify() {
  for (const LiteralAttr value : getValues())
    if (value.getNull() || value.getType() != getInput().getType())
      return emitOpError() << "takes literals of type " << getInput().getType()
                           << " that are not NULL";
  return success();
}

ParseResult CaseOp::parse(OpAsmParser &parser, OperationState &result) {
  SmallVector<OpAsmParser::UnresolvedOperand> conditions;
  SmallVector<OpAsmParser::UnresolvedOperand> values;
  while (succeeded(parser.parseOptionalKeyword("when")))
    if (parser.parseOperand(conditions.emplace_back()) ||
        parser.parseKeyword("then") ||
        parser.parseOperand(values.emplace_back()))
      return failure();
  Type type;
  if (parser.parseKeyword("else") ||
      parser.parseOperand(values.emplace_back()) ||
      parser.parseOptionalAttrDict(result.attributes) ||
      parser.parseColonType(type))
    return failure();
  result.addTypes(type);
  const Type boolean = ValueType::get(type.getContext(), TypeId::Boolean);
  return failure(parser.resolveOperands(conditions, boolean, result.operands) ||
                 parser.resolveOperands(values, type, result.operands));
}

void CaseOp::print(OpAsmPrinter &printer) {
  for (const auto [condition, value] : llvm::zip(getConditions(), getValues()))
    printer << " when " << condition << " then " << value;
  printer << " else " << getOtherwise();
  printer.printOptionalAttrDict((*this)->getAttrs());
  printer << " : " << Type(getType());
}

LogicalResult CaseOp::verify() {
  for (const Type type :
       getOperands().drop_front(getConditions().size()).getTypes())
    if (type != getType())
      return emitOpError() << "gives " << getType() << " but has a value of "
                           << type;
  return success();
}

LogicalResult CastOp::verify() {
  if (!plait::canCast(getInput().getType().getLogical(),
                      getType().getLogical()))
    return emitOpError() << "cannot cast " << getInput().getType() << " to "
                         << getType();
  return success();
}

const plait::Function *CallOp::getFunction() {
  const auto types = llvm::map_to_vector(getInputs().getTypes(), logicalType);
  return plait::findFunction(getCallee(), types);
}

/// The type that a call gives, unless its function refuses the inputs' types.
static std::optional<LogicalType> resultOf(CallOp call) {
  const plait::Function *function = call.getFunction();
  if (!function || !function->generic)
    return function ? std::optional(function->result) : std::nullopt;
  std::vector<plait::Argument> arguments;
  for (const Value input : call.getInputs()) {
    arguments.push_back({logicalType(input.getType())});
    if (const LiteralAttr literal = asLiteral(input))
      arguments.back().constant = literal.getValue();
  }
  auto signature = function->generic->resolve(arguments);
  if (!signature || !std::ranges::equal(signature->parameters, arguments, {},
                                        {}, &plait::Argument::type))
    return std::nullopt;
  return signature->result;
}

LogicalResult CallOp::verify() {
  const std::optional<LogicalType> result = resultOf(*this);
  if (!result)
    return emitOpError() << "finds no overload of \"" << getCallee()
                         << "\" for these types";
  if (result != getType().getLogical())
    return emitOpError() << "must give " << result->str();
  return success();
}
