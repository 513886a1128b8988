#pragma once

#include "FileTable.h"
#include "InputFile.h"
#include "plait/Formats/FileParts.h"

namespace plait::formats {

/// Reads the files' footers and nothing else. The table has a part of their row
/// groups.
std::shared_ptr<const FileTable> openParquet(std::vector<InputFile> inputs,
                                             Part part = {});

/// Nothing for a table of another format.
std::optional<size_t> countRowGroups(const FileTable &table);

} // namespace plait::formats
