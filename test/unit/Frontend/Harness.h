#pragma once

#include "plait/Frontend/Sql/Frontend.h"

namespace plait::frontend {

/// Binds scripts against tables that have columns and no rows. The table `t`,
/// which every file also is, has a column of each common type.
class Harness final : public Environment {
public:
  Harness();

  /// Binds and verifies each statement, and keeps the tables and views that it
  /// creates. Returns the first error, or `ok`.
  std::string run(std::string_view script,
                  std::span<const Value> parameters = {});

  Expected<Entry> find(const std::string &name) override;
  std::vector<std::string> names() override;
  Expected<std::shared_ptr<const Table>>
  openFiles(const FileRequest &request) override;
  Expected<Writable> findWritable(const std::string &name) override;
  Expected<Cells> evaluate(BoundQuery) override { return Cells(); }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  /// Of the last statement that had one.
  BoundQuery query;
  std::vector<FileRequest> requests;
  std::map<std::string, std::shared_ptr<const Table>> files;

private:
  void keep(BoundStatement statement);

  std::map<std::string, Entry> entries;
};

} // namespace plait::frontend
