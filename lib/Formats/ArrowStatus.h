#pragma once

#include "plait/Support/Error.h"

#include <arrow/result.h>

namespace plait::formats {

inline void orThrow(const arrow::Status &status) {
  if (!status.ok())
    throw Error(status.detail() && status.IsIOError()
                    ? status.detail()->ToString()
                    : status.message());
}

template <typename T>
T orThrow(arrow::Result<T> result) {
  orThrow(result.status());
  return std::move(result).ValueUnsafe();
}

} // namespace plait::formats
