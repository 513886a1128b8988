#include "Binder.h"

#include "plait/Frontend/Sql/Limits.h"

#include "llvm/ADT/StringSet.h"

namespace plait::frontend {

using ast::SetOperation;

bool Binder::mayNestQuery() {
  if (queryDepth > kMaxQueryDepth)
    reporter.fail("queries and views may nest at most " +
                  Twine(kMaxQueryDepth) + " deep");
  return !reporter.failure();
}

Rows Binder::bindQuery(const ast::Query &query, Scope *outer) {
  const auto place = reporter.at(query.location);
  const llvm::SaveAndRestore level(queryDepth, queryDepth + 1);
  if (!mayNestQuery())
    return {relations.oneRow()};
  const size_t outerCtes = ctes.size();
  bindCtes(query, outer);
  const auto *select = std::get_if<ast::Select>(&query.body);
  Rows rows = select ? bindSelect(query, *select, outer)
                     : orderRows(bindBody(query, outer), query, outer);
  ctes.resize(outerCtes);
  return reporter.failure() ? Rows{relations.oneRow()} : std::move(rows);
}

/// Any body but a SELECT, whose ORDER BY sees more than its outputs.
Rows Binder::bindBody(const ast::Query &query, Scope *outer) {
  if (const auto *values = std::get_if<ast::Values>(&query.body))
    return bindValues(*values, outer);
  if (const auto *operation = std::get_if<SetOperation>(&query.body))
    return bindSetOperation(*operation, outer);
  if (const auto *inner = std::get_if<const ast::Query *>(&query.body))
    return bindQuery(**inner, outer);
  if (const auto *described = std::get_if<ast::Describe>(&query.body))
    return describe(*described, outer);
  if (const auto *summarized = std::get_if<ast::Summarize>(&query.body))
    return summarize(*summarized, outer);
  if (const auto *pivot = std::get_if<ast::Pivot>(&query.body))
    return bindPivot(*pivot, outer);
  if (const auto *unpivot = std::get_if<ast::Unpivot>(&query.body))
    return bindUnpivot(*unpivot, outer);
  return showTables();
}

void Binder::bindCtes(const ast::Query &query, Scope *outer) {
  llvm::StringSet<> seen;
  for (const ast::Cte &cte : query.with) {
    const ast::Alias &alias = cte.alias;
    const std::string name = foldCase(alias.name.text);
    if (!seen.insert(name).second)
      reporter.fail(alias.name.location,
                    "WITH defines " + inQuotes(alias.name.text) + " twice");
    Rows rows = query.recursive ? bindRecursive(cte, outer)
                                : bindQuery(*cte.query, outer);
    rename(rows, alias);
    ctes.push_back(share(name, std::move(rows)));
  }
}

Binder::Cte Binder::share(std::string name, Rows rows) {
  Columns columns =
      relations.compute(rows.relation, rows.outputs, /*separate=*/true);
  return {std::move(name), rows.relation, std::move(columns),
          std::move(rows.outputs)};
}

void Binder::checkAliasCount(const ast::Alias &alias, size_t columns) {
  if (alias.columns.size() > columns)
    reporter.fail(alias.columns[columns].location,
                  inQuotes(alias.name.text) + " has " +
                      counted(columns, "column") + ", but " +
                      counted(alias.columns.size(), "name") + " for them");
}

void Binder::rename(Rows &rows, const ast::Alias &alias) {
  checkAliasCount(alias, rows.outputs.size());
  for (const auto [output, name] : llvm::zip(rows.outputs, alias.columns))
    output.name = name.text;
}

Rows Binder::rowsOf(Relation relation, ArrayRef<ColumnAttr> columns,
                    ArrayRef<Output> namedLike) {
  Rows rows{relation};
  for (const auto [column, output] : llvm::zip(columns, namedLike))
    rows.outputs.push_back({output.name, scalars.read(column)});
  return rows;
}

static StringRef keywordOf(const SetOperation::Step &step) {
  return step.kind == SetOperation::Union       ? "UNION"
         : step.kind == SetOperation::Intersect ? "INTERSECT"
                                                : "EXCEPT";
}

void Binder::checkSameWidth(const SetOperation::Step &step, const Rows &left,
                            const Rows &right) {
  if (right.outputs.size() != left.outputs.size())
    reporter.fail(keywordOf(step) + " has " +
                  counted(left.outputs.size(), "column") + " on its left and " +
                  Twine(right.outputs.size()) + " on its right");
}

Rows Binder::bindSetOperation(const SetOperation &operation, Scope *outer) {
  // A run of unions becomes one operator, however long it is.
  std::vector<Rows> run = {bindQuery(*operation.first, outer)};
  bool distinct = false;
  const auto place = reporter.at(operation.steps.front().location);
  for (const SetOperation::Step &step : operation.steps) {
    const auto stepPlace = reporter.at(step.location);
    Rows right = bindQuery(*step.operand, outer);
    checkSameWidth(step, run.front(), right);
    if (reporter.failure())
      return right;
    if (step.kind != SetOperation::Union || (step.all && distinct))
      run = {unite(run, std::exchange(distinct, false))};
    if (step.kind == SetOperation::Union) {
      run.push_back(std::move(right));
      distinct = !step.all;
    } else {
      run = {intersectOrExcept(std::move(run.front()), std::move(right), step)};
    }
  }
  return unite(run, distinct);
}

/// Gives all operands the same types, and returns the columns of each.
std::vector<Columns> Binder::align(MutableArrayRef<Rows> operands,
                                   StringRef user) {
  for (size_t index = 0; index < operands.front().outputs.size(); ++index) {
    Scalars values;
    for (const Rows &operand : operands)
      values.push_back(operand.outputs[index].value);
    unify(scalars, values, user);
    for (const auto [operand, value] : llvm::zip(operands, values))
      operand.outputs[index].value = value;
  }
  std::vector<Columns> columns;
  for (Rows &operand : operands)
    columns.push_back(relations.compute(operand.relation, operand.outputs));
  return columns;
}

Rows Binder::unite(MutableArrayRef<Rows> operands, bool distinct) {
  if (operands.size() == 1)
    return std::move(operands.front());
  const std::vector<Columns> sources = align(operands, "UNION");
  const Columns columns = relations.newColumnsLike(sources.front());
  const auto inputs = llvm::map_to_vector(
      operands, [](const Rows &operand) { return operand.relation; });
  const Relation all = relations.unionAll(inputs, sources, columns);
  return rowsOf(distinct ? relations.aggregate(all, columns) : all, columns,
                operands.front().outputs);
}

/// INTERSECT ALL and EXCEPT ALL count each row on both sides, and then repeat
/// it.
Rows Binder::countCopies(Rows left, Rows right,
                         const SetOperation::Step &step) {
  Rows both[] = {std::move(left), std::move(right)};
  align(both, keywordOf(step));
  both[0].outputs.push_back({"on_left", scalars.constant(1)});
  both[1].outputs.push_back({"on_left", scalars.constant(0)});
  Rows all = unite(both, /*distinct=*/false);
  if (reporter.failure())
    return all;
  const Scalar side = all.outputs.back().value;
  all.outputs.pop_back();

  Aggregates counts;
  const Columns results = {
      counts.add(relations, {"sum", {side}, TypeId::BigInt}),
      counts.add(relations, {"count", {}, TypeId::BigInt})};
  const Columns keys = relations.compute(all.relation, all.outputs);
  all.relation = relations.aggregate(
      all.relation, keys, counts.aggregations(sql::asColumn(side), results));
  const Scalar onLeft = scalars.read(results[0]);
  const Scalar onRight =
      arithmetic(scalars, '-', scalars.read(results[1]), onLeft);
  relations.expand(all.relation,
                   step.kind == SetOperation::Intersect
                       ? callFunction(scalars, "least", {onLeft, onRight})
                       : arithmetic(scalars, '-', onLeft, onRight));
  return all;
}

Rows Binder::intersectOrExcept(Rows left, Rows right,
                               const SetOperation::Step &step) {
  if (step.all)
    return countCopies(std::move(left), std::move(right), step);
  Rows both[] = {std::move(left), std::move(right)};
  const std::vector<Columns> columns = align(both, keywordOf(step));
  const auto rowOf = [&](const Columns &side) {
    return llvm::map_to_vector(
        side, [&](ColumnAttr column) { return scalars.read(column); });
  };
  const auto leftRow = rowOf(columns[0]);
  const Relation kept =
      relations.join(step.kind == SetOperation::Intersect ? rel::JoinKind::Semi
                                                          : rel::JoinKind::Anti,
                     both[0].relation, both[1].relation,
                     compareRows(scalars, sql::Predicate::NotDistinct, leftRow,
                                 rowOf(columns[1])));
  return rowsOf(relations.aggregate(kept, columns[0]), columns[0],
                both[0].outputs);
}

/// An INSERT passes its `targets`, so that each cell is cast on its own.
Rows Binder::bindValues(const ast::Values &values, Scope *outer,
                        ArrayRef<Field> targets) {
  Scope scope(outer, "VALUES");
  const size_t width =
      targets.empty() ? values.rows.front()->operands.size() : targets.size();
  std::vector<Scalars> columns(width);
  for (const Expr *row : values.rows) {
    if (row->operands.size() != width)
      reporter.fail(row->location, "expected " + counted(width, "value") +
                                       " in this row, found " +
                                       Twine(row->operands.size()));
    if (reporter.failure())
      return {relations.oneRow()};
    for (const auto [index, cell] : llvm::enumerate(row->operands)) {
      const auto place = reporter.at(cell->location);
      const bool omitted = !targets.empty() && cell->is(ast::Form::Default);
      const Scalar value =
          omitted ? bindDefault(targets[index]) : bind(*cell, scope);
      columns[index].push_back(
          targets.empty() ? value : assignTo(scalars, value, targets[index]));
    }
  }
  std::vector<std::string> names;
  for (Scalars &column : columns) {
    unify(scalars, column, "a column of VALUES");
    names.push_back("column" + std::to_string(names.size() + 1));
  }
  return tabulate(columns, names);
}

/// The rows that `columns` spell out; each has one type, and is TEXT if empty.
/// A run of constant rows is one `rel.values`, and any other row is computed.
Rows Binder::tabulate(ArrayRef<Scalars> columns, ArrayRef<std::string> names) {
  std::vector<Output> row;
  Columns united;
  for (const auto [column, name] : llvm::zip(columns, names)) {
    row.push_back({name});
    united.push_back(relations.newColumn(
        name, column.empty() ? TypeId::Text : typeOf(column.front())));
  }
  SmallVector<Relation> parts;
  std::vector<Columns> sources;
  std::vector<sql::LiteralsAttr> run;
  const auto endRun = [&] {
    if (run.empty())
      return;
    sources.push_back(relations.newColumnsLike(united));
    parts.push_back(relations.values(sources.back(), std::exchange(run, {})));
  };
  for (size_t index = 0; index < columns.front().size(); ++index) {
    SmallVector<sql::LiteralAttr> literals;
    for (const auto [cell, column] : llvm::zip(row, columns)) {
      cell.value = column[index];
      literals.push_back(sql::asLiteral(cell.value));
    }
    if (!llvm::is_contained(literals, sql::LiteralAttr())) {
      run.push_back(sql::LiteralsAttr::get(module->getContext(), literals));
      continue;
    }
    endRun();
    sources.push_back(
        relations.compute(parts.emplace_back(relations.oneRow()), row));
  }
  if (parts.empty())
    return rowsOf(relations.values(united, run), united, row);
  endRun();
  if (parts.size() == 1)
    return rowsOf(parts.front(), sources.front(), row);
  return rowsOf(relations.unionAll(parts, sources, united), united, row);
}

Rows Binder::describe(const ast::Describe &describe, Scope *outer) {
  if (std::optional<Rows> signature = describeFunction(describe.table))
    return std::move(*signature);
  const Source source = bindTableRef(describe.table, {outer, outer});
  Scalars names;
  Scalars types;
  for (const NamedColumn &named : source.names.all()) {
    if (named.qualifiedOnly)
      continue;
    names.push_back(scalars.constant(named.name));
    types.push_back(scalars.constant(
        named.column ? shownType(named.column.getType().getLogical()).str()
                     : named.unsupportedType + " (unsupported)"));
  }
  return tabulate({names, types}, {"column_name", "column_type"});
}

Rows Binder::showTables() {
  std::vector<std::string> known = environment.names();
  llvm::sort(known);
  Scalars names;
  for (const std::string &name : known)
    names.push_back(scalars.constant(name));
  return tabulate(names, {"name"});
}

} // namespace plait::frontend
