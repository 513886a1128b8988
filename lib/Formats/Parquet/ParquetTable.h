#pragma once

#include "InputFile.h"
#include "plait/Catalog/Table.h"

namespace plait::formats {

/// Reads the files' footers and nothing else.
std::shared_ptr<const Table> openParquet(std::vector<InputFile> inputs);

} // namespace plait::formats
