#pragma once

#include "plait/Support/Datum.h"

#include <cstdint>
#include <string_view>

namespace plait {

uint64_t hashBytes(std::string_view bytes);

/// Values that `compare` finds equal have one hash.
uint64_t hashDatum(PhysicalType type, const Datum &value);

} // namespace plait
