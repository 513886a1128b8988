#pragma once

#include "plait/Plait.h"

#include <nanobind/nanobind.h>

namespace plait::python {

/// Up to `limit` rows from `first` on, as tuples: of Python's own values, or
/// with `asText` of the strings that casts to TEXT would give. NULL is None
/// either way.
nanobind::list fetchRows(const Result &result, size_t first, size_t limit,
                         bool asText);

/// Parameters. A list's elements are cast to their common type. Throw `Error`.
Value listValue(const std::vector<Value> &elements);
Value structValue(const std::vector<std::string> &names,
                  const std::vector<Value> &fields);

} // namespace plait::python
