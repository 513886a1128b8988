#pragma once

#include "plait/Support/Error.h"

namespace plait {

/// Takes a result of the compiler's half into code that is built with
/// exceptions.
template <typename T>
T valueOrThrow(Expected<T> expected) {
  if (!expected)
    throw Error(expected.error());
  return std::move(*expected);
}

} // namespace plait
