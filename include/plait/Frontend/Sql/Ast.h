#pragma once

#include "plait/Frontend/Sql/Parser.h"
#include "plait/Support/Value.h"

#include <deque>

/// What the parser hands the binder. Nodes point at each other, and their
/// `Statement` owns them all, so that destroying a deep tree does not recurse.
namespace plait::frontend::ast {

struct Query;

struct TypeName {
  LogicalType type;
  /// DECIMAL without a precision: a cast keeps the digits of an exact number.
  bool anyDigits = false;
  /// Of VARCHAR(n); 0 for any.
  int length = 0;
};

enum class Comparison : uint8_t { Eq, Ne, Lt, Le, Gt, Ge, NotDistinct };

struct Expr;
using Exprs = std::vector<const Expr *>;

/// A value written out. Text takes its type from where it is used.
struct Literal {
  Value value;
};
struct Parameter {
  /// From 1.
  size_t number = 0;
};
struct Column {
  /// Empty if the name is not qualified.
  std::string table;
  std::string name;
};
/// One operand or two, under a symbol or `like`.
struct Operator {
  std::string symbol;
};
/// The operands are the arguments; `count(*)` has none.
struct Call {
  /// In lower case.
  std::string name;
  bool star = false;
  bool distinct = false;
  const Expr *filter = nullptr;
};
struct Cast {
  TypeName target;
  bool orNull = false;
};
struct Compare {
  Comparison comparison = Comparison::Eq;
};
/// The operands are the subject if there is one, then each WHEN and its THEN,
/// then the ELSE.
struct Case {
  bool hasSubject = false;
};
/// `Any` and `All` compare their one operand with the query's rows.
struct Subquery {
  enum Kind : uint8_t { Scalar, Exists, Any, All };
  const Query *query = nullptr;
  Kind kind = Scalar;
  Comparison comparison = Comparison::Eq;
};
/// An expression that its operands describe in full.
enum class Form : uint8_t {
  And,
  Or,
  Not,
  IsNull,
  /// Not the negation of `IsNull`, for a row.
  IsNotNull,
  Between,
  BetweenSymmetric,
  /// The first operand is looked for among the others.
  In,
  Row,
  /// The keyword, in the VALUES of an INSERT.
  Default,
};

struct Expr {
  using Node = std::variant<Literal, Parameter, Column, Operator, Call, Cast,
                            Compare, Case, Subquery, Form>;
  Node node;
  Exprs operands;
  /// Of its operator, if it has one.
  SourceLocation location;
  std::string_view source;

  template <typename T>
  const T *as() const {
    return std::get_if<T>(&node);
  }
  bool is(Form form) const { return as<Form>() && *as<Form>() == form; }
};

struct Star {
  /// Empty for all tables.
  Name table;
  std::vector<Name> excluded;
  std::vector<std::pair<Name, const Expr *>> replaced;
};

struct SelectItem {
  /// Null for `star`.
  const Expr *expr = nullptr;
  std::string alias;
  Star star;
};

/// `AS name(columns)`. Either part may be empty.
struct Alias {
  Name name;
  std::vector<Name> columns;
};

struct JoinChain;

/// `'path'`, or a call such as `read_csv`.
struct Files {
  /// Empty for a bare path.
  std::string function;
  Exprs patterns;
  std::vector<std::pair<Name, const Expr *>> options;
};

struct TableRef {
  std::variant<Name, Files, const Query *, const JoinChain *> source;
  SourceLocation location;
  Alias alias;
  bool lateral = false;
};

struct Join {
  enum Kind : uint8_t { Inner, Left, Right, Full };
  Kind kind = Inner;
  SourceLocation location;
  TableRef right;
  /// A cross join has none of these three.
  const Expr *on = nullptr;
  std::vector<Name> usingColumns;
  bool natural = false;
};

struct JoinChain {
  TableRef first;
  std::vector<Join> joins;
};

/// GROUP BY, with ROLLUP, CUBE and GROUPING SETS multiplied out.
struct GroupBy {
  bool all = false;
  /// Whether a set that comes twice counts once.
  bool distinct = false;
  Exprs keys;
  /// Positions in `keys`. Empty without GROUP BY.
  std::vector<std::vector<size_t>> sets;
};

struct Select {
  bool distinct = false;
  Exprs distinctOn;
  std::vector<SelectItem> items;
  std::vector<JoinChain> from;
  const Expr *where = nullptr;
  GroupBy groupBy;
  const Expr *having = nullptr;
};

struct Values {
  /// Each is a `Form::Row`.
  Exprs rows;
};

/// Applies its steps from left to right.
struct SetOperation {
  enum Kind : uint8_t { Union, Intersect, Except };
  struct Step {
    Kind kind = Union;
    bool all = false;
    SourceLocation location;
    const Query *operand = nullptr;
  };
  const Query *first = nullptr;
  std::vector<Step> steps;
};

struct Describe {
  TableRef table;
};
struct ShowTables {};

struct OrderItem {
  /// Null for ORDER BY ALL.
  const Expr *expr = nullptr;
  bool descending = false;
  bool nullsFirst = false;
};

struct Cte {
  Alias alias;
  const Query *query = nullptr;
};

struct Query {
  using Body = std::variant<Select, Values, SetOperation, const Query *,
                            Describe, ShowTables>;
  Body body;
  SourceLocation location;
  std::vector<Cte> with;
  bool recursive = false;
  std::vector<OrderItem> orderBy;
  const Expr *limit = nullptr;
  const Expr *offset = nullptr;
};

/// CREATE TABLE or CREATE VIEW.
struct Create {
  bool view = false;
  OnConflict onConflict = OnConflict::Fail;
  Alias name;
  /// One for each column that `name` lists, where there is no `query`.
  std::vector<LogicalType> types;
  const Query *query = nullptr;
};

struct Insert {
  Alias target;
  /// Null for DEFAULT VALUES.
  const Query *query = nullptr;
};

struct Drop {
  std::vector<Name> names;
  bool view = false;
  bool ifExists = false;
};

struct Set {
  Name setting;
  /// Null for the default.
  const Expr *value = nullptr;
};

/// The narrowest of INTEGER, BIGINT and DECIMAL that holds a number as it is
/// written, or else a DOUBLE. Nothing if `text` is no number.
std::optional<Value> numberValue(std::string_view text);

} // namespace plait::frontend::ast

namespace plait::frontend {

struct Statement {
  std::variant<const ast::Query *, ast::Create, ast::Insert, ast::Drop,
               ast::Set>
      node;
  SourceLocation location;
  std::string text;

  std::deque<ast::Expr> exprs;
  std::deque<ast::Query> queries;
  std::deque<ast::JoinChain> chains;
};

} // namespace plait::frontend
