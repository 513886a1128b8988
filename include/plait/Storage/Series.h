#pragma once

#include "plait/Catalog/Table.h"

namespace plait::storage {

/// A table of `count` rows that takes no memory. Its two BIGINT columns count
/// from `start` by `step`, and from 1 by 1. Every value must fit.
std::shared_ptr<const Table> createSeries(int64_t start, int64_t step,
                                          int64_t count);

} // namespace plait::storage
