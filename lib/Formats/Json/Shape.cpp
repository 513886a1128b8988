#include "Shape.h"

#include "SchemaUnion.h"
#include "plait/Support/Error.h"

#include <format>

namespace plait::formats {

using Form = JsonReading::Form;

static JsonReading verbatim() {
  return {.form = Form::Verbatim, .type = TypeId::Json, .kinds = kJsonAnything};
}

JsonReading JsonReading::declare(LogicalType type) {
  if (type == TypeId::Json)
    return verbatim();
  if (type.isSequence())
    return {Form::List, type, kJsonArray, {}, {declare(type.element())}};
  if (type.id == TypeId::Map)
    return {Form::Map,
            type,
            kJsonObject,
            {},
            {declare(type.element().members()[1].type)}};
  if (!type.hasNamedFields())
    return {
        Form::Scalar, type, kJsonAnything, {type, Reading::Basis::Declared}};
  JsonReading reading{Form::Struct, type, kJsonObject};
  reading.isDeclared = true;
  for (const Member &field : type.members()) {
    reading.children.push_back(declare(field.type));
    reading.keys.push_back(field.name);
  }
  return reading;
}

JsonShape &JsonShape::element() {
  elements.resize(1);
  return elements.front();
}

JsonShape &JsonShape::field(std::string_view key, const Rank &rank,
                            bool isRecord) {
  if (const auto found = fields.find(key); found != fields.end()) {
    found->second.rank = std::min(found->second.rank, rank);
    return found->second;
  }
  if (isRecord && fields.size() == kMostColumns)
    throw Error(std::format("the records have more than {} different keys; "
                            "name those to read with the option columns",
                            kMostColumns));
  if (!isRecord && fields.size() >= kMostFields)
    becomeMap();
  if (isMap)
    return element();
  JsonShape &added = fields[std::string(key)];
  added.rank = rank;
  return added;
}

void JsonShape::becomeMap() {
  isMap = true;
  for (const auto &[key, shape] : std::exchange(fields, {}))
    element().merge(shape, false);
}

void JsonShape::addScalar(JsonKind kind, std::string_view text,
                          const Conventions &conventions) {
  kinds |= kind;
  if (kind == kJsonString)
    evidence.ruleOutNumbersAndBooleans();
  // Only a number is sure to be followed by bytes that may be read.
  if (kind == kJsonNumber)
    evidence.add(std::span(&text, 1), conventions);
  else
    evidence.add(text, conventions);
}

void JsonShape::merge(const JsonShape &other, bool isRecord) {
  kinds |= other.kinds;
  evidence.merge(other.evidence);
  if (other.isMap)
    becomeMap();
  if (!other.elements.empty())
    element().merge(other.elements.front(), false);
  for (const auto &[key, shape] : other.fields)
    field(key, shape.rank, isRecord).merge(shape, false);
}

JsonReading JsonShape::concludeScalar(const Conventions &conventions) {
  const Reading reading = evidence.conclude(conventions);
  if (kinds == 0)
    return {.scalar = reading};
  if (kinds == kJsonBoolean && reading.type == TypeId::Boolean)
    return {Form::Scalar, reading.type, kinds, reading};
  if ((kinds & ~kJsonSpecial) == kJsonNumber && reading.type.isNumeric())
    return {Form::Scalar, reading.type, kJsonNumber | kJsonSpecial, reading};
  if (kinds == kJsonString && reading.type != TypeId::Text)
    return {Form::Scalar, reading.type, kinds, reading};
  evidence.settleOnText();
  return {.kinds = kJsonScalars};
}

JsonReading JsonShape::concludeStruct(const Conventions &conventions) {
  std::vector<std::pair<Rank, std::string>> order;
  order.reserve(fields.size());
  for (const auto &[key, shape] : fields)
    order.emplace_back(shape.rank, key);
  std::ranges::sort(order);
  JsonReading reading{Form::Struct, TypeId::Json, kJsonObject};
  Schema own;
  for (auto &[rank, key] : order) {
    reading.children.push_back(fields[key].conclude(conventions));
    own.push_back({key.empty() ? std::format("column{}", own.size()) : key,
                   reading.children.back().type});
    reading.keys.push_back(std::move(key));
  }
  SchemaUnion distinct;
  distinct.add(own, "");
  std::vector<Member> members;
  for (const Field &field : distinct.schema())
    members.push_back({field.name, field.type});
  // No struct is without fields, so objects that are all empty stay JSON.
  if (!members.empty())
    reading.type = LogicalType::structOf(std::move(members));
  return reading;
}

JsonReading JsonShape::conclude(const Conventions &conventions) {
  if ((kinds & ~kJsonScalars) == 0)
    return concludeScalar(conventions);
  if (kinds != kJsonArray && kinds != kJsonObject)
    return verbatim();
  if (kinds == kJsonObject && !isMap)
    return concludeStruct(conventions);
  const JsonReading child = element().conclude(conventions);
  if (kinds == kJsonArray)
    return {Form::List, LogicalType::list(child.type), kinds, {}, {child}};
  return {Form::Map,
          LogicalType::map(TypeId::Text, child.type),
          kinds,
          {},
          {child}};
}

} // namespace plait::formats
