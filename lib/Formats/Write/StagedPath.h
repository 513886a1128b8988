#pragma once

#include "Encoder.h"

#include <filesystem>

namespace plait::formats {

/// A hidden place beside a target, where a file or folder is made whole before
/// it takes the target's name. What is still there is removed with this object.
class StagedPath {
public:
  /// Follows links, so that they stay and what they point at is replaced.
  explicit StagedPath(const std::filesystem::path &target);
  StagedPath(const StagedPath &) = delete;
  ~StagedPath();

  const std::filesystem::path &path() const { return staged; }
  const std::filesystem::path &target() const { return resolved; }

  /// Creates the file, with the permissions of any that it will replace.
  Output createFile() const;
  void renameToTarget() const;

private:
  std::filesystem::path resolved;
  std::filesystem::path staged;
};

Output openForAppending(const std::filesystem::path &path);

/// Throws if the file exists.
Output createNewFile(const std::filesystem::path &path,
                     std::filesystem::perms permissions =
                         static_cast<std::filesystem::perms>(0666));

} // namespace plait::formats
