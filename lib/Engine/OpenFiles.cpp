#include "OpenFiles.h"

#include "plait/Support/Error.h"

namespace plait::engine {

std::shared_ptr<const Table> OpenFiles::open(const FileRequest &request) {
  std::string identity = request.identity();
  auto found = std::ranges::find(sets, identity, &Entry::first);
  if (found == sets.end())
    found = sets.emplace(
        found, std::move(identity),
        formats::FileSet::open(request, memory, cache, checkpoint));
  found->second->noteScan();
  return found->second->table();
}

formats::FileSet *OpenFiles::find(const Table &table) const {
  for (const auto &[identity, set] : sets)
    if (set->table().get() == &table)
      return set.get();
  return nullptr;
}

bool OpenFiles::areGuessed() const {
  return std::ranges::any_of(
      sets, [](const auto &entry) { return entry.second->isGuessed(); });
}

void OpenFiles::confirmTypes() {
  if (reviseTypes()) {
    verdict = Verdict::Revised;
    throw Error("the types of a file were guessed wrongly");
  }
}

bool OpenFiles::reviseTypes() {
  bool revised = verdict == Verdict::Revised;
  if (std::exchange(verdict, Verdict::Final) == Verdict::None)
    for (const auto &[identity, set] : sets)
      revised |= !set->confirmTypes();
  if (revised)
    verdict = Verdict::None;
  return revised;
}

} // namespace plait::engine
