#pragma once

#include "plait/Frontend/Onnx/Model.h"

namespace plait::onnx {

/// What ONNX lays down for one version of an operator.
struct Schema {
  struct Input {
    std::string_view name;
    /// Inputs that share this, unless it is empty, have one type.
    std::string_view typeName;
    /// A bit for each type of tensor that it takes, by ONNX's number.
    uint64_t types = 0;
    bool isOptional = false;
  };

  struct Attribute {
    std::string_view name;
    uint8_t type = 0;
    bool isRequired = false;
  };

  /// Of all but the types of the inputs.
  std::optional<Error> check(const NodeDefinition &node) const;
  /// Nothing stands for an input that is left out.
  std::optional<Error>
  checkTypes(std::span<const std::optional<Element>> types) const;

  std::string_view domain;
  std::string_view name;
  int64_t since = 0;
  size_t fewestInputs = 0;
  size_t mostInputs = 0;
  size_t mostOutputs = 0;
  /// The last stands for any further ones.
  std::span<const Input> inputs;
  std::span<const Attribute> attributes;
  /// A serialised `FunctionProto`, or nothing.
  std::string_view body;
};

/// The version that `opset` has. Null if there is none.
const Schema *findSchema(std::string_view domain, std::string_view name,
                         int64_t opset);
/// 0 for a domain that is not ONNX's.
int64_t newestOpset(std::string_view domain);

/// For a number of `TensorProto.DataType`, as Cast's `to` holds.
Expected<Element> elementOf(int64_t dataType);

/// Reads a schema's body.
Expected<Function> parseFunction(std::string_view bytes);

} // namespace plait::onnx
