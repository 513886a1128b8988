#pragma once

#include "plait/Catalog/Function.h"
#include "plait/Support/Error.h"
#include "plait/Support/Value.h"

namespace plait {

/// What is known of an argument before a query runs.
struct Argument {
  LogicalType type;
  std::optional<Value> constant;
};

/// The types that a call's arguments are to be cast to, and that of its result.
struct Signature {
  std::vector<LogicalType> parameters;
  LogicalType result;
};

/// As `Kernel`, but told what it is given. `types` holds the result's type and
/// then those of the `count` arguments. `nulls` has a byte for each argument.
using GenericKernel = KernelStatus (*)(KernelContext &context,
                                       const LogicalType *types, int64_t count,
                                       const Datum *arguments,
                                       const uint8_t *nulls,
                                       Datum &result) noexcept;

/// The part of a `Function` whose types follow from its arguments, as those of
/// functions on lists do. A name has at most one such entry.
struct Generic {
  /// For the manual and for errors: `(T[], T) -> BOOLEAN`.
  std::string_view usage;
  /// Given its own answer's parameters, it answers the same again. An error
  /// without a message means that the arguments do not fit `usage`.
  Expected<Signature> (*resolve)(std::span<const Argument>) noexcept = nullptr;
  GenericKernel kernel = nullptr;
  /// Whether the kernel is called even if an argument is NULL.
  bool acceptsNulls = false;
};

} // namespace plait
