#include "Binder.h"

#include "llvm/ADT/StringSet.h"

namespace plait::frontend {

Expected<BoundStatement> bind(const StatementPtr &statement,
                              std::span<const Value> parameters,
                              Environment &environment,
                              mlir::MLIRContext &context) {
  return Binder(parameters, environment, context, statement->location)
      .bindStatement(statement);
}

Binder::Binder(std::span<const Value> parameters, Environment &environment,
               mlir::MLIRContext &context, SourceLocation start)
    : parameters(parameters), environment(environment),
      reporter(context, start), module(mlir::ModuleOp::create(reporter.loc())),
      scalars(context, reporter), relations(*module, scalars) {}

Expected<BoundStatement> Binder::bindStatement(const StatementPtr &statement) {
  const auto &node = statement->node;
  BoundStatement bound;
  if (const auto *query = std::get_if<const ast::Query *>(&node)) {
    bound = finish(bindQuery(**query, nullptr));
  } else if (const auto *create = std::get_if<ast::Create>(&node)) {
    bound = bindCreate(*create, statement);
  } else if (const auto *insert = std::get_if<ast::Insert>(&node)) {
    bound = bindInsert(*insert);
  } else if (const auto *drop = std::get_if<ast::Drop>(&node)) {
    bound = Drop{drop->names, drop->view, drop->ifExists};
  } else {
    const auto &[setting, value] = std::get<ast::Set>(node);
    bound =
        Set{setting, value ? std::optional(bindConstant(*value, "a setting"))
                           : std::nullopt};
  }
  if (reporter.failure())
    return *reporter.failure();
  return bound;
}

Value Binder::bindConstant(const Expr &expr, StringRef user) {
  Scope scope(nullptr, user);
  const Scalar value = bind(expr, scope);
  if (const sql::LiteralAttr literal = sql::asLiteral(value))
    return literal.getValue();
  reporter.fail(expr.location,
                relations.dependenciesOf(value).empty()
                    ? "computing this constant gives an error"
                    : "a subquery is not implemented for " + user.str());
  return {};
}

BoundQuery Binder::finish(Rows rows) {
  Schema schema;
  SmallVector<StringRef> names;
  for (Output &output : rows.outputs) {
    const LogicalType type = shownType(typeOf(output.value));
    output.value = castTo(scalars, output.value, type);
    schema.push_back({output.name, type});
    names.push_back(output.name);
  }
  const Columns columns = relations.compute(rows.relation, rows.outputs);
  relations.output(rows.relation, columns, names);
  return {std::move(module), std::move(tables), std::move(schema),
          now.has_value()};
}

void Binder::checkDistinctNames(const Rows &rows) {
  llvm::StringSet<> seen;
  for (const Output &output : rows.outputs)
    if (!seen.insert(foldCase(output.name)).second)
      reporter.fail("there would be two columns named " +
                    inQuotes(output.name));
}

Rows Binder::emptyTable(const ast::Create &create) {
  Rows rows;
  Columns columns;
  for (const auto [name, type] : llvm::zip(create.name.columns, create.types)) {
    columns.push_back(relations.newColumn(name.text, type));
    rows.outputs.push_back({name.text, scalars.read(columns.back())});
  }
  rows.relation = relations.values(columns, {});
  return rows;
}

BoundStatement Binder::bindCreate(const ast::Create &create,
                                  const StatementPtr &statement) {
  const Name &name = create.name.name;
  const auto place = reporter.at(name.location);
  if (create.view) {
    checkDistinctNames(bindViewQuery(create));
    return CreateView{name, create.onConflict, View{statement}};
  }
  Rows rows =
      create.query ? bindQuery(*create.query, nullptr) : emptyTable(create);
  rename(rows, create.name);
  checkDistinctNames(rows);
  return CreateTable{name, create.onConflict, finish(std::move(rows))};
}

/// The positions in `schema` of the columns that an INSERT lists.
std::vector<size_t> Binder::findTargets(const ast::Alias &target,
                                        const Schema &schema) {
  llvm::StringMap<size_t> positions;
  std::vector<std::string> names;
  for (const Field &field : schema) {
    positions.try_emplace(foldCase(field.name), names.size());
    names.push_back(field.name);
  }
  llvm::SetVector<size_t, std::vector<size_t>> targets;
  for (const auto &[name, location] : target.columns) {
    const auto found = positions.find(foldCase(name));
    if (found == positions.end())
      reporter.fail(location, "unknown column " + inQuotes(name) + " of " +
                                  inQuotes(target.name.text) +
                                  suggestion(name, names));
    else if (!targets.insert(found->second))
      reporter.fail(location, "column " + inQuotes(name) + " is listed twice");
    if (reporter.failure())
      break;
  }
  return targets.takeVector();
}

/// Without a list of columns, the rows may fill just the first of `targets`.
Rows Binder::bindInsertedRows(const ast::Query &query, ArrayRef<Field> targets,
                              bool listed) {
  const auto place = reporter.at(query.location);
  const auto *values = std::get_if<ast::Values>(&query.body);
  if (values && query.with.empty() && query.orderBy.empty() && !query.limit &&
      !query.offset) {
    const size_t width = values->rows.front()->operands.size();
    return bindValues(*values, nullptr,
                      listed ? targets : targets.take_front(width));
  }
  Rows rows = bindQuery(query, nullptr);
  const size_t width = rows.outputs.size();
  if (listed ? width != targets.size() : width > targets.size())
    reporter.fail("expected " + counted(targets.size(), "column") +
                  " to insert, found " + Twine(width));
  for (const auto [output, target] : llvm::zip(rows.outputs, targets))
    output.value = assignTo(scalars, output.value, target);
  return rows;
}

Insert Binder::bindInsert(const ast::Insert &insert) {
  const Name &name = insert.target.name;
  const Environment::Entry entry = findTable(name);
  const auto *table = std::get_if<std::shared_ptr<const Table>>(&entry);
  if (!table) {
    reporter.fail(name.location,
                  "cannot insert into the view " + inQuotes(name.text));
    return {};
  }
  const Schema &schema = (*table)->schema();
  const bool listed = !insert.target.columns.empty();
  std::vector<size_t> positions = findTargets(insert.target, schema);
  if (!listed)
    llvm::append_range(positions, llvm::seq(schema.size()));
  const auto targets = llvm::map_to_vector(
      positions, [&](size_t position) { return schema[position]; });

  const Rows given = insert.query
                         ? bindInsertedRows(*insert.query, targets, listed)
                         : Rows{relations.oneRow()};
  Rows rows{given.relation};
  for (const Field &field : schema)
    rows.outputs.push_back({field.name, scalars.null(field.type)});
  for (const auto [output, position] : llvm::zip(given.outputs, positions))
    rows.outputs[position].value = output.value;
  return {name, finish(std::move(rows))};
}

} // namespace plait::frontend
