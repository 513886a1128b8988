#pragma once

#include "FileTable.h"
#include "InputFile.h"
#include "Options.h"
#include "plait/Catalog/FileRequest.h"

namespace plait::formats {

/// Reads the start of each file, and guesses the columns from that.
std::shared_ptr<const FileTable> openJson(const std::vector<InputFile> &inputs,
                                          const FileRequest &request,
                                          Options &options,
                                          MemoryAccount &memory);

} // namespace plait::formats
