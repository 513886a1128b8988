#pragma once

#include "../Node.h"

namespace plait::onnx {

/// How the elements around a real coordinate are weighed.
struct Filter {
  enum Kind : uint8_t { Nearest, Linear, Cubic };

  /// The distance from which on the weight is 0.
  int64_t radius() const { return kind == Cubic ? 2 : 1; }
  /// Not for `Nearest`.
  Scalar weightAt(const Scalar &offset) const;

  Kind kind = Linear;
  double cubicCoefficient = -0.75;
};

} // namespace plait::onnx
