#pragma once

#include "FileTable.h"
#include "InputFile.h"

namespace plait::formats {

/// Reads the schemas of Arrow IPC files, each of the file or the stream format.
std::shared_ptr<const FileTable>
openArrow(const std::vector<InputFile> &inputs);

} // namespace plait::formats
