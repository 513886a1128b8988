#pragma once

#include <cstdint>

/// What a Toy program may not exceed. docs/toy.md lists them.
namespace mlir::toy {

constexpr int64_t kMaxElements = int64_t{1} << 28;
constexpr int64_t kMaxRank = 8;
/// Of blocks, of brackets, of structs and of calls.
constexpr unsigned kMaxNesting = 100;
/// Of a function once every call in it is inlined.
constexpr int64_t kMaxOps = 10'000;

} // namespace mlir::toy
