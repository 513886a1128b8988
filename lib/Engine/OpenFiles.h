#pragma once

#include "plait/Formats/Files.h"

namespace plait::engine {

/// The files that one statement reads. They stay open from one attempt at it to
/// the next, each of which has better types; see `formats::FileSet`.
class OpenFiles {
public:
  /// `cache` may be null.
  OpenFiles(std::shared_ptr<MemoryAccount> memory,
            std::shared_ptr<formats::FileCache> cache,
            formats::Checkpoint checkpoint)
      : memory(std::move(memory)), cache(std::move(cache)),
        checkpoint(std::move(checkpoint)) {}

  std::shared_ptr<const Table> open(const FileRequest &request);
  /// Null for a table that is not of these files.
  formats::FileSet *find(const Table &table) const;

  bool empty() const { return sets.empty(); }
  bool areGuessed() const;

  /// To be called before the attempt has any effect. Throws `Error` if the
  /// types were wrong.
  void confirmTypes();
  /// After an attempt has failed, whether another would have other types.
  bool reviseTypes();

private:
  /// By the identity of its request.
  using Entry = std::pair<std::string, std::unique_ptr<formats::FileSet>>;

  std::shared_ptr<MemoryAccount> memory;
  std::shared_ptr<formats::FileCache> cache;
  formats::Checkpoint checkpoint;
  std::vector<Entry> sets;
  enum class Verdict : uint8_t { None, Final, Revised } verdict = Verdict::None;
};

} // namespace plait::engine
