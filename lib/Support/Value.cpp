#include "plait/Support/Value.h"

#include "plait/Support/Spelling.h"

namespace plait {

Value::Value(LogicalType type, const Datum &datum)
    : logicalType(type), null(false) {
  if (type.isString())
    bytes = datum.text();
  else
    scalar = datum;
}

Value Value::nullOf(LogicalType type) {
  Value value;
  value.logicalType = type;
  return value;
}

std::string Value::str(const TimeZone *zone) const {
  if (null)
    return "NULL";
  std::string text;
  spell(logicalType, datum(), text, zone);
  return text;
}

} // namespace plait
