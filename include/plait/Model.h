#pragma once

#include "plait/Catalog/ModelArray.h"
#include "plait/Support/Error.h"

#include <atomic>
#include <map>

namespace plait {

/// An ONNX model that runs on arrays, outside any query. It is compiled at its
/// first run, and again for other shapes. Thread-safe; errors are `Error`s.
class Model {
public:
  struct Port {
    std::string name;
    model::Element element = model::Element::Float32;
    /// Set if each row stands for a map: each column's key. If it is empty, a
    /// map's values fill the row in the order of their keys.
    std::optional<model::Array> keys;
  };

  struct Output {
    /// The caller alone has it, and may write to it.
    model::Array values;
    /// Set if each row stands for a map, as ZipMap gives: each column's key.
    std::optional<model::Array> keys;
  };

  using Inputs = std::map<std::string, model::Array, std::less<>>;

  /// `threads` is 0 for every core.
  static Model load(const std::string &path, unsigned threads = 0);
  static Model fromBytes(std::string_view bytes, unsigned threads = 0);

  std::vector<Port> inputs() const;
  std::vector<Port> outputs() const;
  /// `(X float32[N, 4]) -> (label int64[N])`.
  std::string signature() const;

  /// Computes the outputs named in `wanted`, or all if it is empty. Stops with
  /// an error soon after `cancelled` turns true.
  std::vector<Output> run(const Inputs &inputs,
                          const std::vector<std::string> &wanted = {},
                          const std::atomic<bool> &cancelled = false) const;

private:
  struct State;

  explicit Model(std::shared_ptr<State> state) : state(std::move(state)) {}

  std::shared_ptr<State> state;
};

} // namespace plait
