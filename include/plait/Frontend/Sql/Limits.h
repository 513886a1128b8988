#pragma once

#include <cstddef>

/// What the front end refuses, so that no later recursion can overflow its
/// stack and no short text can ask for endless work.
namespace plait::frontend {

/// Levels of an expression as written. `a + b + c` has three; a chain of ANDs
/// or ORs has two.
constexpr unsigned kMaxExpressionDepth = 1000;
/// Levels of the `sql` ops that an expression and its aliases become.
constexpr unsigned kMaxScalarDepth = 4 * kMaxExpressionDepth;
/// Queries, views and joins in parentheses, one inside another.
constexpr unsigned kMaxQueryDepth = 128;
/// Levels of a statement's tree of `rel` ops.
constexpr unsigned kMaxOperatorDepth = 1000;
constexpr size_t kMaxOperators = 100'000;
constexpr size_t kMaxViewUses = 10'000;
/// In one select list.
constexpr size_t kMaxColumns = 65'536;
/// Of all operators of a statement together.
constexpr size_t kMaxDefinedColumns = 1'000'000;
constexpr size_t kMaxGroupingSets = 4096;
/// The different columns that one SELECT computes over windows.
constexpr size_t kMaxWindowCalls = 4096;
/// The combinations of values that one PIVOT makes columns for.
constexpr size_t kMaxPivotColumns = 4096;

} // namespace plait::frontend
