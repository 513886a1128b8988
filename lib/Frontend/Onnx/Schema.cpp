#include "Schema.h"

#include "plait/Support/Text.h"

#include <array>
#include <format>

namespace plait::onnx {
namespace {

using namespace std::string_view_literals;

#include "plait/Frontend/Onnx/Schemas.inc"

/// ONNX's number for each `Element`.
constexpr std::array<int64_t, 12> kDataTypes = {9, 3,  5,  6, 7,  2,
                                                4, 12, 13, 1, 11, 8};

std::string_view attributeTypeName(uint8_t type) {
  constexpr std::array kNames = {"a float",  "an integer", "a string",
                                 "a tensor", "a graph",    "floats",
                                 "integers", "strings"};
  return type <= kNames.size() ? kNames[type - 1] : "of another kind";
}

} // namespace

const Schema *findSchema(std::string_view domain, std::string_view name,
                         int64_t opset) {
  const Schema *after = std::ranges::upper_bound(
      kSchemas, std::tuple(domain, name, opset), {},
      [](const Schema &s) { return std::tuple(s.domain, s.name, s.since); });
  const bool found =
      after != kSchemas && after[-1].domain == domain && after[-1].name == name;
  return found ? after - 1 : nullptr;
}

int64_t newestOpset(std::string_view domain) {
  int64_t newest = 0;
  for (const Schema &schema : kSchemas)
    if (schema.domain == domain)
      newest = std::max(newest, schema.since);
  return newest;
}

Expected<Element> elementOf(int64_t dataType) {
  if (const auto *found = std::ranges::find(kDataTypes, dataType);
      found != kDataTypes.end())
    return static_cast<Element>(found - kDataTypes.begin());
  constexpr int64_t kFloat16 = 10;
  constexpr int64_t kFirstOther = 14;
  constexpr std::array kOthers = {"complex64",
                                  "complex128",
                                  "bfloat16",
                                  "float8e4m3fn",
                                  "float8e4m3fnuz",
                                  "float8e5m2",
                                  "float8e5m2fnuz",
                                  "uint4",
                                  "int4",
                                  "float4e2m1",
                                  "float8e8m0",
                                  "uint2",
                                  "int2"};
  std::string name =
      dataType == kFloat16 ? "float16" : std::to_string(dataType);
  if (dataType >= kFirstOther && dataType - kFirstOther < std::ssize(kOthers))
    name = kOthers[dataType - kFirstOther];
  return Error("the type " + name + " is not implemented");
}

std::optional<Error> Schema::check(const NodeDefinition &node) const {
  if (node.inputs.size() > mostInputs || node.outputs.size() > mostOutputs)
    return Error(std::format("{} inputs and {} outputs are too many",
                             node.inputs.size(), node.outputs.size()));
  for (size_t i = 0; i < std::max(fewestInputs, node.inputs.size()); ++i) {
    const Input &input = inputs[std::min(i, inputs.size() - 1)];
    if (!input.isOptional &&
        (i >= node.inputs.size() || node.inputs[i].empty()))
      return Error(std::format("the input \"{}\" is missing", input.name));
  }
  for (const auto &[key, given] : node.attributes) {
    const auto wanted = std::ranges::find(attributes, key, &Attribute::name);
    if (wanted == attributes.end())
      return Error(std::format("there is no attribute \"{}\"", printable(key)));
    if (const auto type = static_cast<uint8_t>(given.type);
        type != wanted->type)
      return Error(std::format("the attribute \"{}\" must be {}, not {}", key,
                               attributeTypeName(wanted->type),
                               attributeTypeName(type)));
  }
  for (const Attribute &wanted : attributes)
    if (wanted.isRequired && !node.attributes.contains(wanted.name))
      return Error(std::format("the attribute \"{}\" is missing", wanted.name));
  return std::nullopt;
}

std::optional<Error>
Schema::checkTypes(std::span<const std::optional<Element>> types) const {
  std::map<std::string_view, Element> bound;
  for (size_t i = 0; i < types.size(); ++i) {
    const Input &input = inputs[std::min(i, inputs.size() - 1)];
    // One that takes no tensor is for the operator to judge.
    if (!types[i] || input.types == 0)
      continue;
    const Element type = *types[i];
    if ((input.types >> kDataTypes[static_cast<size_t>(type)] & 1) == 0)
      return Error(std::format("the input \"{}\" cannot be {}", input.name,
                               nameOf(type)));
    const Element first = bound.try_emplace(input.typeName, type).first->second;
    if (!input.typeName.empty() && first != type)
      return Error(std::format("the input \"{}\" must be {}, not {}",
                               input.name, nameOf(first), nameOf(type)));
  }
  return std::nullopt;
}

} // namespace plait::onnx
