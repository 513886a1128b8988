#pragma once

#include "Functions/GenericKernel.h"

namespace plait::functions {

/// Whether a cast is one of these: from or to JSON or a nested type, but not to
/// TEXT.
inline bool isNestedCast(LogicalType from, LogicalType to) {
  return to.id != TypeId::Text &&
         (from.id >= TypeId::Json || to.id >= TypeId::Json);
}

bool canCastNested(LogicalType from, LogicalType to);
bool nestedCastMayFail(LogicalType from, LogicalType to);
/// Raises as a generic kernel does.
Datum castNested(KernelContext &context, LogicalType from, LogicalType to,
                 const Datum &value, const TimeZone *zone);

/// One part of a nested value's text, without its quotes; nothing for NULL.
using Piece = std::optional<std::string>;

/// Splits the text of a nested `type` into its elements or, for a map or a
/// struct, into each key or name followed by its value. A struct in parentheses
/// has empty names. Throws `Error`.
std::vector<Piece> splitNestedText(LogicalType type, Text text);

} // namespace plait::functions
