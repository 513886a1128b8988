#pragma once

#include "FileTable.h"
#include "InputFile.h"
#include "plait/Formats/FileParts.h"

namespace plait::formats {

/// See `SettledFiles::stamps`. Throws `Error`.
int64_t stampOf(const InputFile &file);

/// Throws `Error` if one is missing or has changed.
std::vector<InputFile> findAgain(const SettledFiles &settled);

/// Reads only a part of the `files` of `whole`, whose types they all decide.
std::shared_ptr<const FileTable>
partOfFiles(std::shared_ptr<const FileTable> whole, Part part, size_t files);

} // namespace plait::formats
