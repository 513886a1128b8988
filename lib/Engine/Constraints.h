#pragma once

#include "Cells.h"
#include "Namespace.h"

namespace plait::engine {

/// The part of a table that a statement may have made wrong.
struct Doubt {
  /// The rows before it have passed already.
  size_t firstRow = 0;
  /// Nothing for all.
  std::optional<std::vector<size_t>> columns;
};

/// Runs a query, which calls the table `t`.
using QueryRunner = std::function<Cells(const std::string &sql,
                                        std::shared_ptr<const Table> table)>;

/// Throws an `Error` that names the constraint and the values, if the entry's
/// table breaks any of its rules. Brings the entry's key hashes up to date.
void enforceRules(Namespace::Entry &entry, const Doubt &doubt,
                  const QueryRunner &run,
                  const std::shared_ptr<MemoryAccount> &memory,
                  const TimeZone *zone);

} // namespace plait::engine
