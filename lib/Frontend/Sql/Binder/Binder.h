#pragma once

#include "Operations.h"
#include "Scope.h"

#include "plait/Frontend/Sql/Frontend.h"

namespace plait::frontend {

/// A bound query. Each output is a column of `relation`, or a literal, whose
/// type a UNION or an INSERT may still choose.
struct Rows {
  Relation relation;
  std::vector<Output> outputs;
};

/// A bound FROM clause, or a part of one.
struct Source {
  Relation relation;
  Names names;
};

/// The clauses of a query that come after its grouping.
struct Presentation {
  struct SortItem {
    Scalar value;
    bool descending = false;
    bool nullsFirst = false;
  };

  std::vector<Output> outputs;
  Scalar having;
  bool distinct = false;
  Scalars distinctOn;
  std::vector<SortItem> order;
};

/// A result shows a column of bare NULLs as TEXT, as PostgreSQL does.
inline LogicalType shownType(LogicalType type) {
  return type.id == TypeId::Null ? TypeId::Text : type;
}

/// Turns one statement into IR.
class Binder {
public:
  Binder(std::span<const Value> parameters, Environment &environment,
         mlir::MLIRContext &context, SourceLocation start);

  Expected<BoundStatement> bindStatement(const StatementPtr &statement);

private:
  using Expr = ast::Expr;

  /// The scopes around a part of a FROM clause.
  struct Surroundings {
    Scope *outer = nullptr;
    /// The tables to its left, which only LATERAL may see; then `outer`.
    Scope *lateral = nullptr;
  };

  struct Cte {
    std::string name;
    /// Null while a recursive one is being bound.
    Relation relation;
    Columns columns;
    std::vector<Output> outputs;
  };

  // BindStatement.cpp
  BoundStatement bindCreate(const ast::Create &create,
                            const StatementPtr &statement);
  Insert bindInsert(const ast::Insert &insert);
  std::vector<size_t> findTargets(const ast::Alias &target,
                                  const Schema &schema);
  Value bindConstant(const Expr &expr, StringRef user);
  Rows emptyTable(const ast::Create &create);
  Rows bindInsertedRows(const ast::Query &query, ArrayRef<Field> targets,
                        bool listed);
  void checkDistinctNames(const Rows &rows);
  BoundQuery finish(Rows rows);

  // BindQuery.cpp
  bool mayNestQuery();
  Rows bindQuery(const ast::Query &query, Scope *outer);
  Rows bindBody(const ast::Query &query, Scope *outer);
  void bindCtes(const ast::Query &query, Scope *outer);
  void checkAliasCount(const ast::Alias &alias, size_t columns);
  void rename(Rows &rows, const ast::Alias &alias);
  Rows rowsOf(Relation relation, ArrayRef<ColumnAttr> columns,
              ArrayRef<Output> namedLike);
  Rows bindSetOperation(const ast::SetOperation &operation, Scope *outer);
  std::vector<Columns> align(MutableArrayRef<Rows> operands, StringRef user);
  Rows unite(MutableArrayRef<Rows> operands, bool distinct);
  Rows intersectOrExcept(Rows left, Rows right,
                         const ast::SetOperation::Step &step);
  Rows bindValues(const ast::Values &values, Scope *outer,
                  ArrayRef<Field> targets = {});
  Rows tabulate(ArrayRef<Scalars> columns, ArrayRef<std::string> names);
  Rows describe(const ast::Describe &describe, Scope *outer);
  Rows showTables();

  // BindSelect.cpp
  Rows bindSelect(const ast::Query &query, const ast::Select &select,
                  Scope *outer);
  std::vector<Output> bindSelectList(const ast::Select &select, Scope &scope);
  void expandStar(const ast::Star &star, Scope &scope,
                  std::vector<Output> &outputs);
  Scalar bindWhere(const Expr &where, Scope &scope);
  Scalar findOutput(const Expr &expr, ArrayRef<Output> outputs,
                    StringRef clause);
  Scalar bindOrderKey(const Expr &expr, Scope &scope,
                      const Presentation &presentation, StringRef clause);
  void bindOrderBy(const ast::Query &query, Scope &scope,
                   Presentation &presentation);
  Rows orderRows(Rows rows, const ast::Query &query, Scope *outer);
  std::optional<int64_t> bindCount(const Expr *expr, StringRef clause);
  Rows present(Relation relation, Presentation presentation,
               const ast::Query &query);

  // BindFrom.cpp
  Source bindFrom(ArrayRef<ast::JoinChain> chains, Scope *outer);
  Source bindChain(const ast::JoinChain &chain, Surroundings around);
  Source bindJoin(Source left, const ast::Join &join, Surroundings around,
                  llvm::function_ref<Source(Surroundings)> bindRight);
  Scalar bindUsing(const ast::Join &join, Names &left, Names &right,
                   std::vector<Output> &merged);
  Source bindTableRef(const ast::TableRef &table, Surroundings around);
  Source bindNamedTable(const Name &name);
  Source bindView(const Name &use, const ast::Create &definition);
  Rows bindViewQuery(const ast::Create &definition);
  FileRequest bindFileRequest(const ast::Files &files);
  Source bindFiles(const ast::Files &files);
  Source scan(const std::shared_ptr<const Table> &table, StringRef name);
  Source sourceOf(Rows rows);
  Names applyAlias(const Names &names, const ast::Alias &alias,
                   StringRef ownName);
  Environment::Entry findTable(const Name &name);

  // BindExpression.cpp
  Scalar bind(const Expr &expr, Scope &scope);
  Scalars bindAll(ArrayRef<const Expr *> exprs, Scope &scope);
  Scalars bindRow(const Expr &expr, Scope &scope);
  Scalar bindCondition(const Expr &expr, Scope &scope, StringRef user);
  Scalar bindValue(const Value &value);
  Scalar bindNode(const ast::Literal &node, const Expr &expr, Scope &scope);
  Scalar bindNode(const ast::Parameter &node, const Expr &expr, Scope &scope);
  Scalar bindNode(const ast::Column &node, const Expr &expr, Scope &scope);
  Scalar bindNode(const ast::Operator &node, const Expr &expr, Scope &scope);
  Scalar bindNode(const ast::Call &node, const Expr &expr, Scope &scope);
  Scalar bindNode(const ast::Cast &node, const Expr &expr, Scope &scope);
  Scalar bindNode(const ast::Compare &node, const Expr &expr, Scope &scope);
  Scalar bindNode(const ast::Case &node, const Expr &expr, Scope &scope);
  Scalar bindNode(const ast::Subquery &node, const Expr &expr, Scope &scope);
  Scalar bindNode(ast::Form form, const Expr &expr, Scope &scope);
  Scalar bindSubquery(const ast::Subquery &node, const Expr &expr,
                      Scope &scope);
  Scalar evaluateAtUse(Relation &subquery, Scalar result);
  Scalar bindBetween(const Expr &expr, Scope &scope);
  Scalar bindIn(const Expr &expr, Scope &scope);
  Scalar readClock(StringRef function);
  Scalar readColumn(const NamedColumn &named);
  Scalar readColumn(const NamedColumn &named, Scope &owner);
  Scalar failUnknown(const ast::Column &column, const Scope &scope);

  // BindAggregate.cpp
  /// Null if `node` names no aggregate.
  Scalar bindAggregate(const ast::Call &node, const Expr &expr, Scope &scope);
  bool readsAggregate(Scalar value, const Scope &scope);
  static std::vector<std::string> aggregateNames();

  // BindGroupBy.cpp
  Scalar bindGroupKey(const Expr &expr, Scope &scope, ArrayRef<Output> outputs);
  /// Groups `input` if the SELECT asks for it, and then rewrites `presentation`
  /// to read the groups.
  Relation bindGrouping(Relation input, const ast::GroupBy &groupBy,
                        Scope &scope, Presentation &presentation);

  std::span<const Value> parameters;
  Environment &environment;
  Reporter reporter;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  ScalarBuilder scalars;
  RelationBuilder relations;

  TableSet tables;
  llvm::DenseMap<const Table *, StringRef> tableKeys;
  /// Each name and file is looked up once: a stream cannot be asked for twice.
  llvm::StringMap<Environment::Entry> entries;
  llvm::StringMap<std::shared_ptr<const Table>> openedFiles;

  /// Those in sight, the innermost last.
  std::vector<Cte> ctes;
  /// The folded names of the views being bound.
  std::vector<std::string> openViews;
  size_t viewUses = 0;
  unsigned expressionDepth = 0;
  unsigned queryDepth = 0;
  /// In microseconds; the same throughout the statement.
  std::optional<int64_t> now;
};

} // namespace plait::frontend
