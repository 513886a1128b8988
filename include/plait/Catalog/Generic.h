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
  using Resolver = Expected<Signature> (*)(std::span<const Argument>);

  /// Given its own answer's parameters, it answers the same again. An error
  /// without a message means that the arguments do not fit `usage`.
  Expected<Signature> resolve(std::span<const Argument> arguments) const;

  /// The signatures, which the manual and errors show as they are:
  /// `(T[], T...) → T or (MAP(K, V), ANY) → BIGINT`. A letter stands for the
  /// common type of all that it meets, and `ANY` for a type that stays as it
  /// is.
  std::string_view usage;
  /// For a function whose types `usage` can only hint at.
  Resolver resolver = nullptr;
  GenericKernel kernel = nullptr;
  /// Whether the kernel is called even if an argument is NULL.
  bool acceptsNulls = false;
};

} // namespace plait
