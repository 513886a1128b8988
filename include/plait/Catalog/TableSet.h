#pragma once

#include "plait/Catalog/Table.h"

#include <map>
#include <memory>
#include <string>

namespace plait {

/// The tables that one statement reads, under the names that its IR gives them.
using TableSet =
    std::map<std::string, std::shared_ptr<const Table>, std::less<>>;

} // namespace plait
