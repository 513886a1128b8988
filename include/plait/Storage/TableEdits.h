#pragma once

#include "plait/Storage/ColumnTable.h"

/// New tables from old ones, which a `TableBuilder` made and which stay as they
/// are. The two share each column of each block that does not change.
namespace plait::storage {

/// The table with a further BIGINT column, which numbers the rows from 0.
std::shared_ptr<const Table> numberRows(std::shared_ptr<const Table> table,
                                        std::string name);

/// Its writers take a row's number, then new values for `columns`, in any order
/// of rows. Of several for one row, any one wins.
std::unique_ptr<TableBuilder> updateRows(const Table &table,
                                         std::vector<size_t> columns);

/// Its writers take the numbers of the rows to leave out.
std::unique_ptr<TableBuilder> deleteRows(const Table &table);

/// Each field of `schema` is the column at its place in `sources`, or all NULL.
std::shared_ptr<const Table>
pickColumns(const Table &table, Schema schema,
            std::span<const std::optional<size_t>> sources);

} // namespace plait::storage
