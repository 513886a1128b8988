#pragma once

#include "plait/Runtime/Rows.h"
#include "plait/Runtime/State.h"

namespace plait::runtime {

/// Groups in a hash table for each worker.
std::unique_ptr<State> createHashAggregation(Query &query, GroupRows rows);

/// Groups in an array for each worker, with a place for each possible one.
std::unique_ptr<State> createDenseAggregation(Query &query, GroupRows rows,
                                              size_t places);

/// One group, which exists even without rows.
std::unique_ptr<State> createPlainAggregation(Query &query, GroupRows rows);

} // namespace plait::runtime
