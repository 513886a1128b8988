#pragma once

#include "FileTable.h"
#include "InputFile.h"

namespace plait::formats {

/// Reads the files' footers and nothing else.
std::shared_ptr<const FileTable> openParquet(std::vector<InputFile> inputs);

} // namespace plait::formats
