#pragma once

#include "plait/Catalog/FileRequest.h"
#include "plait/Catalog/TableSet.h"
#include "plait/Frontend/Sql/Parser.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

#include <memory>
#include <variant>

/// SQL text in, `rel` IR out.
namespace plait::frontend {

/// A view is its CREATE VIEW statement, bound again at each use.
struct View {
  StatementPtr definition;
};

/// What the names in a statement refer to. No method throws.
class Environment {
public:
  /// Nothing, a table or a view.
  using Entry =
      std::variant<std::monostate, std::shared_ptr<const Table>, View>;

  virtual ~Environment() = default;

  /// Names match without regard to case.
  virtual Expected<Entry> find(const std::string &name) = 0;
  /// Of all tables and views, to suggest the nearest.
  virtual std::vector<std::string> names() = 0;
  virtual Expected<std::shared_ptr<const Table>>
  openFiles(const FileRequest &request) = 0;
};

/// A module that holds one `rel.query`. Its ops have `FileLineColLoc`s into the
/// script; those that come from a view have the place of the view's name.
struct BoundQuery {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  TableSet tables;
  Schema schema;
  /// Whether it holds the current time as a constant, and so cannot be reused.
  bool readsClock = false;
};

struct CreateTable {
  Name name;
  OnConflict onConflict = OnConflict::Fail;
  /// Gives the columns, and the first rows if there are any.
  BoundQuery rows;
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

struct Drop {
  std::vector<Name> names;
  bool view = false;
  bool ifExists = false;
};

struct Set {
  Name setting;
  /// Nothing for RESET, or for the value DEFAULT. A bare word is text.
  std::optional<Value> value;
};

using BoundStatement =
    std::variant<BoundQuery, CreateTable, CreateView, Insert, Drop, Set>;

/// Resolves names and types. Parameters become constants. The context has the
/// `sql` and `rel` dialects loaded.
Expected<BoundStatement> bind(const StatementPtr &statement,
                              std::span<const Value> parameters,
                              Environment &environment,
                              mlir::MLIRContext &context);

} // namespace plait::frontend
