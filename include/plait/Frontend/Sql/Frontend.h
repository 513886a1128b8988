#pragma once

#include "plait/Catalog/FileRequest.h"
#include "plait/Catalog/TableSet.h"
#include "plait/Catalog/UserFunction.h"
#include "plait/Frontend/Sql/Parser.h"
#include "plait/Frontend/Sql/Rules.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <memory>
#include <set>
#include <variant>

/// SQL text in, `rel` IR out.
namespace plait::frontend {

/// A view is its CREATE VIEW statement, bound again at each use.
struct View {
  StatementPtr definition;
  /// As of its last binding.
  Schema schema;
  /// Folded names: of the tables and views that it reads, and of the columns
  /// that it mentions without their table.
  std::set<std::string> tables, bareColumns;
};

struct BoundQuery;
/// A few rows, one by one.
using Cells = std::vector<std::vector<Value>>;

/// What the names in a statement refer to. No method throws.
class Environment {
public:
  /// Nothing, a table or a view.
  using Entry =
      std::variant<std::monostate, std::shared_ptr<const Table>, View>;

  /// A table that statements may change.
  struct Writable {
    /// As it was spelled.
    std::string name;
    std::shared_ptr<const Table> table;
    /// The same with a last column, which numbers the rows from 0.
    std::shared_ptr<const Table> numbered;
    TableRules rules;
  };

  virtual ~Environment() = default;

  /// Names match without regard to case.
  virtual Expected<Entry> find(const std::string &name) = 0;
  /// Of all tables and views, to suggest the nearest.
  virtual std::vector<std::string> names() = 0;
  /// Called for each mention of the files. Equal requests give one table.
  virtual Expected<std::shared_ptr<const Table>>
  openFiles(const FileRequest &request) = 0;
  virtual Expected<Writable> findWritable(const std::string &name) = 0;
  /// Runs a query whose rows the binding of another depends on.
  virtual Expected<Cells> evaluate(BoundQuery query) = 0;

  /// One made by CREATE FUNCTION, or null.
  virtual UserFunctionPtr findFunction(const std::string &name) { return {}; }
  virtual std::vector<std::string> functionNames() { return {}; }
  /// Of the first list in a column that is not NULL.
  virtual std::optional<int64_t> firstLength(const Table &table,
                                             size_t column) {
    return std::nullopt;
  }
  /// A table of `count` integers and of their positions; null to compute them.
  virtual std::shared_ptr<const Table> series(int64_t start, int64_t step,
                                              int64_t count) {
    return nullptr;
  }

  /// The session's zone; null for UTC.
  const TimeZone *zone = nullptr;
  /// Says that an expression names a column of such a table. Its type may shape
  /// the result even if the optimiser finds no need to read it.
  virtual void relyOnType(const Table &table, size_t column) {}
};

/// A module that holds one `rel.query`. Its ops have `FileLineColLoc`s into the
/// script; those that come from a view have the place of the view's name.
struct BoundQuery {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  TableSet tables;
  Schema schema;
  /// Whether it holds the current time as a constant, and so cannot be reused.
  bool readsClock = false;
  /// Each has an empty module of its name in `module`, for the compiler to
  /// fill.
  KernelRecipes kernels;
  /// Whether it has been through the optimiser.
  bool isOptimized = false;
};

struct CreateTable {
  Name name;
  OnConflict onConflict = OnConflict::Fail;
  /// Gives the columns, and the first rows if there are any.
  BoundQuery rows;
  TableRules rules;
};

struct CreateView {
  Name name;
  OnConflict onConflict = OnConflict::Fail;
  View view;
};

struct Insert {
  Name table;
  /// Has exactly the table's columns.
  BoundQuery rows;
};

struct CopyTo {
  BoundQuery rows;
  FileRequest target;
  /// Of the path.
  SourceLocation location;
};

struct Update {
  Name table;
  std::vector<size_t> columns;
  /// The number of each row to change, then its new values for `columns`.
  BoundQuery rows;
};

struct Delete {
  Name table;
  /// The number of each row to delete.
  BoundQuery rows;
};

struct TableDefinition {
  Name name;
  Schema schema;
  TableRules rules;
};

struct AlterTable {
  Name table;
  TableDefinition result;
  /// For each column of the result, the old one that it is. Any other is NULL,
  /// unless `fill` sets it.
  std::vector<std::optional<size_t>> sources;
  std::optional<Update> fill;
  /// The columns whose constraints the rows may not meet.
  std::vector<size_t> doubted;
};

struct CreateIndex {
  Name name;
  bool ifNotExists = false;
  AlterTable change;
};

struct Set {
  Name setting;
  /// Nothing for RESET, or for the value DEFAULT. A bare word is text.
  std::optional<Value> value;
};

using BoundStatement =
    std::variant<BoundQuery, CreateTable, CreateView, Insert, CopyTo, Update,
                 Delete, Truncate, AlterTable, CreateIndex, Drop, Set,
                 CreateFunction, DropFunction, Load>;

/// The query that is the statement, or gives it its rows; null if there is
/// none.
BoundQuery *queryOf(BoundStatement &statement);

/// The rows of a query that is nothing but literals, and so needs no code.
std::optional<Cells> literalRows(const BoundQuery &query);

/// Resolves names and types. Parameters become constants. The context has the
/// `sql` and `rel` dialects loaded.
Expected<BoundStatement> bind(const StatementPtr &statement,
                              std::span<const Value> parameters,
                              Environment &environment,
                              mlir::MLIRContext &context);

} // namespace plait::frontend
