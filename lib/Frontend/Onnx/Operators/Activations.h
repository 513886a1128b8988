#pragma once

#include "../Node.h"

namespace plait::onnx {

/// A function of one element and up to two parameters. Recurrent layers choose
/// among these by name, and most are operators too.
struct Activation {
  StringRef name;
  Scalar (*compute)(const Scalar &x, double alpha, double beta);
  /// The defaults of the parameters that it takes.
  std::optional<float> alpha;
  std::optional<float> beta;
};

/// Ignores case. Null if there is none.
const Activation *findActivation(StringRef name);

} // namespace plait::onnx
