#pragma once

#include "plait/Catalog/Function.h"

namespace plait {

/// Whether SQL can cast `from` to `to` at all.
bool canCast(LogicalType from, LogicalType to);

/// Whether some value of `from` has no counterpart in `to`.
bool castMayFail(LogicalType from, LogicalType to);

/// Casts a value that is not NULL, as PostgreSQL does. Gives `Done` or
/// `Failed`, the latter with a message that shows the value.
KernelStatus castDatum(KernelContext &context, LogicalType from, LogicalType to,
                       const Datum &value, Datum &result) noexcept;

} // namespace plait
