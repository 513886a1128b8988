#pragma once

#include "plait/Catalog/ModelArray.h"
#include "plait/Support/Error.h"

#include <map>

/// An ONNX model as plain data. Nothing here throws.
namespace plait::onnx {

using model::Array;
using model::ArrayType;
using model::Element;

/// An input or an output, as the model declares it.
struct Port {
  enum class Kind : uint8_t {
    Tensor,
    /// From `keys` to single elements.
    Map,
    /// A sequence of those, one for each row, as ZipMap gives.
    Maps,
    /// A sequence of tensors.
    Sequence,
    /// The model gives it no type.
    Unknown,
  };

  struct Axis {
    /// Nothing where it may vary.
    std::optional<int64_t> extent;
    std::string name;
  };

  /// `X float32[N, 4]`.
  std::string spell() const;

  std::string name;
  Kind kind = Kind::Tensor;
  Element element = Element::Float32;
  Element keys = Element::Int64;
  /// Nothing where not even the rank is given.
  std::optional<std::vector<Axis>> shape;
  /// Of a tensor whose rows stand for maps: the key of each column. If it is
  /// empty, a map's values fill the row in the order of their keys.
  std::optional<Array> vocabulary;
};

struct Graph;

/// ONNX's numbers for these.
enum class AttributeType : uint8_t {
  Float = 1,
  Int = 2,
  String = 3,
  Tensor = 4,
  Graph = 5,
  Floats = 6,
  Ints = 7,
  Strings = 8,
};

struct Attribute {
  AttributeType type = AttributeType::Int;
  /// Of all but a graph. One number or string has rank 0, and a list rank 1.
  Array value;
  std::shared_ptr<const Graph> graph;
  /// In a function's body: the caller's attribute that stands here.
  std::string reference;
};

using Attributes = std::map<std::string, Attribute, std::less<>>;

struct NodeDefinition {
  std::string name;
  /// Empty for the standard operators.
  std::string domain;
  std::string op;
  /// An empty name is one that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Attributes attributes;
};

struct Graph {
  /// Each after those whose outputs it takes.
  std::vector<NodeDefinition> nodes;
  std::map<std::string, Array, std::less<>> initializers;
  /// Without those that have an initializer, which are constants.
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

/// The version of each domain's operators.
using Opsets = std::map<std::string, int64_t, std::less<>>;

/// An operator that is defined by others. Its ports have only names.
struct Function {
  Graph body;
  Opsets opsets;
  /// The attributes that it takes, and the defaults of some.
  std::vector<std::string> parameters;
  Attributes defaults;
};

struct Model {
  /// `(X float32[N, 4]) -> (label int64[N])`.
  std::string signature() const;

  /// What errors call it.
  std::string name;
  Graph graph;
  Opsets opsets;
  /// By `<domain>.<name>`.
  std::map<std::string, Function, std::less<>> functions;
};

/// Code that is made of a model points at its strings, so must keep it alive.
using ModelPtr = std::shared_ptr<const Model>;

/// Reads a file, and the weights that it keeps in other files of its folder.
/// Refuses a model with an operator or a type that is not implemented.
/// `whole`, if given, gets the bytes of a model that holds all its weights.
Expected<ModelPtr> readModel(const std::string &path,
                             std::string *whole = nullptr);
/// The same for a model in memory, which can have no weights elsewhere.
Expected<ModelPtr> parseModel(std::string_view bytes, std::string name);

} // namespace plait::onnx
