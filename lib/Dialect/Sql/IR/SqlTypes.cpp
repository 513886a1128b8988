#include "plait/Dialect/Sql/IR/Sql.h"

#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::sql;
using plait::LogicalType;
using plait::Member;
using plait::TypeId;

static ParseResult parseLogical(AsmParser &parser, LogicalType &type,
                                int depth);

static ParseResult parseDecimal(AsmParser &parser, LogicalType &type,
                                SMLoc loc) {
  int precision = 0;
  int scale = 0;
  if (parser.parseLess() || parser.parseInteger(precision) ||
      parser.parseComma() || parser.parseInteger(scale) ||
      parser.parseGreater())
    return failure();
  if (precision < 1 || precision > LogicalType::kMaxDecimalDigits ||
      scale < 0 || scale > precision)
    return parser.emitError(loc) << "a decimal has 1 to 38 digits, and at "
                                    "most as many after the point";
  type = LogicalType::decimal(precision, scale);
  return success();
}

static ParseResult parseStruct(AsmParser &parser, LogicalType &type,
                               int depth) {
  std::vector<Member> fields;
  const auto parseField = [&]() -> ParseResult {
    Member &field = fields.emplace_back();
    if (succeeded(parser.parseOptionalString(&field.name)) &&
        parser.parseColon())
      return failure();
    return parseLogical(parser, field.type, depth);
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater,
                                     parseField))
    return failure();
  type = LogicalType::structOf(std::move(fields));
  return success();
}

/// `<element>`, `<element, length>` or `<key, value>`.
static ParseResult parseCollection(AsmParser &parser, LogicalType &type,
                                   int depth) {
  LogicalType first;
  if (parser.parseLess() || parseLogical(parser, first, depth) ||
      (type.id != TypeId::List && parser.parseComma()))
    return failure();
  if (type.id == TypeId::List) {
    type = LogicalType::list(first);
  } else if (type.id == TypeId::Array) {
    type = LogicalType::array(first, 0);
    if (parser.parseInteger(type.length))
      return failure();
  } else {
    LogicalType value;
    if (parseLogical(parser, value, depth))
      return failure();
    type = LogicalType::map(first, value);
  }
  return parser.parseGreater();
}

static ParseResult parseLogical(AsmParser &parser, LogicalType &type,
                                int depth) {
  const SMLoc loc = parser.getCurrentLocation();
  StringRef name;
  if (parser.parseKeyword(&name))
    return failure();
  const std::optional<TypeId> id = plait::typeWithMnemonic(name);
  if (!id)
    return parser.emitError(loc) << "unknown SQL type '" << name << "'";
  type = *id;
  if (id == TypeId::Decimal)
    return parseDecimal(parser, type, loc);
  if (!type.isNested())
    return success();
  if (depth == LogicalType::kMaxNesting)
    return parser.emitError(loc) << "the type is nested too deep";
  return id == TypeId::Struct ? parseStruct(parser, type, depth + 1)
                              : parseCollection(parser, type, depth + 1);
}

Type SqlDialect::parseType(DialectAsmParser &parser) const {
  LogicalType type;
  return parseLogical(parser, type, 0) ? Type()
                                       : ValueType::get(getContext(), type);
}

static void printLogical(AsmPrinter &printer, LogicalType type) {
  printer << plait::mnemonic(type.id);
  if (type.id == TypeId::Decimal)
    printer << '<' << int{type.precision} << ", " << int{type.scale} << '>';
  if (!type.isNested())
    return;
  const bool named = type.hasNamedFields();
  printer << '<';
  llvm::interleaveComma(
      (type.id == TypeId::Map ? type.element() : type).members(), printer,
      [&](const Member &member) {
        if (named) {
          printer.printString(member.name);
          printer << ": ";
        }
        printLogical(printer, member.type);
      });
  if (type.id == TypeId::Array)
    printer << ", " << type.length;
  printer << '>';
}

void SqlDialect::printType(Type type, DialectAsmPrinter &printer) const {
  printLogical(printer, logicalType(type));
}
