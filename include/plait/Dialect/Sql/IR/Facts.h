#pragma once

#include "plait/Support/LogicalType.h"

namespace mlir::sql {

/// What holds for a value in every row. Lowering picks widths and drops checks
/// by these, so they must never be guesses.
struct Facts {
  bool nullable = true;
  /// Holds the value unless it is NULL. Only of integer-backed types.
  plait::IntegerRange range;
  /// Whether computing the value can give an error.
  bool mayRaise = false;

  /// What holds for any value of the type.
  static Facts of(plait::LogicalType type, bool nullable = true) {
    return {nullable,
            type.isIntegerBacked() ? type.range() : plait::IntegerRange{}};
  }

  /// What holds for a value that is one or the other.
  Facts join(const Facts &other) const {
    return {nullable || other.nullable, range.join(other.range),
            mayRaise || other.mayRaise};
  }
};

} // namespace mlir::sql
