#include "Windows.h"

#include "Operations.h"

#include "plait/Frontend/Sql/Limits.h"

namespace plait::frontend {

ColumnAttr Windows::newResult(RelationBuilder &relations, StringRef hint,
                              LogicalType type) {
  if (results.size() >= kMaxWindowCalls)
    relations.scalarBuilder().fail("a SELECT may compute at most " +
                                   Twine(kMaxWindowCalls) +
                                   " columns over windows");
  results.insert(relations.newColumn(hint, type));
  return results.back();
}

Scalar Windows::call(RelationBuilder &relations, const Reduction &function,
                     const Arrangement &arrangement, const Frame &frame) {
  ScalarBuilder &b = relations.scalarBuilder();
  if (b.reporter.failure())
    return b.null(function.type);
  for (const Call &known : calls)
    if (known.function.primitive == function.primitive &&
        known.function.arguments == function.arguments &&
        known.arrangement == arrangement && known.frame == frame)
      return b.read(known.result);
  calls.push_back({newResult(relations, function.primitive, function.type),
                   function, arrangement, frame});
  return b.read(calls.back().result);
}

Scalar Windows::total(RelationBuilder &relations, const Scalars &partition,
                      llvm::function_ref<Scalar(Aggregates &)> build) {
  auto shared = std::ranges::find(totals, partition, &Totals::partition);
  if (shared == totals.end()) {
    shared = totals.emplace(shared);
    shared->partition = partition;
  }
  const Scalar value = build(shared->aggregates);
  ColumnAttr &result = shared->results[value];
  if (!result)
    result = newResult(relations, "total", typeOf(value));
  return relations.scalarBuilder().read(result);
}

/// Visits the expressions that a call reads, but not its arrangement's.
template <typename Call, typename Visit>
static void forEachInput(Call &call, Visit visit) {
  llvm::for_each(call.function.arguments, visit);
  for (auto *part :
       {&call.frame.start.value, &call.frame.end.value, &call.frame.key})
    if (*part)
      visit(*part);
}

void Windows::rewriteInputs(llvm::function_ref<Scalar(Scalar)> rewrite) {
  const auto replace = [&](Scalar &value) {
    if (!sql::asLiteral(value))
      value = rewrite(value);
  };
  for (Call &call : calls) {
    forEachInput(call, replace);
    llvm::for_each(call.arrangement.partition, replace);
    for (SortItem &item : call.arrangement.order)
      replace(item.value);
  }
  for (Totals &some : totals) {
    llvm::for_each(some.partition, replace);
    for (Reduction &call : llvm::make_second_range(some.aggregates.calls))
      llvm::for_each(call.arguments, replace);
  }
}

Relation Windows::joinTotals(RelationBuilder &relations, Relation input,
                             const Totals &totals) {
  ScalarBuilder &b = relations.scalarBuilder();
  std::vector<Output> needed;
  for (const Scalar key : totals.partition)
    needed.push_back({"key", key});
  totals.aggregates.appendArguments(needed);
  const Columns columns = relations.compute(input, needed);
  Columns copies = columns;
  const Relation copy = relations.readTwice(input, copies);

  const size_t keys = totals.partition.size();
  const Relation groups = relations.aggregate(
      copy, ArrayRef(copies).take_front(keys),
      totals.aggregates.aggregations(
          ArrayRef(copies).drop_front(keys),
          Columns(llvm::make_first_range(totals.aggregates.calls))));
  Scalars sameKeys = {b.constant(true)};
  for (size_t key = 0; key < keys; ++key)
    sameKeys.push_back(compare(b, sql::Predicate::NotDistinct,
                               b.read(columns[key]), b.read(copies[key])));
  const Relation finished =
      relations.define(groups, Columns(llvm::make_second_range(totals.results)),
                       Scalars(llvm::make_first_range(totals.results)));
  return relations.join(rel::JoinKind::Inner, input, finished,
                        b.allOf(sameKeys));
}

/// All `calls` have one arrangement.
Relation Windows::sortAndCall(RelationBuilder &relations, Relation input,
                              ArrayRef<const Call *> calls) {
  const Arrangement &arrangement = calls.front()->arrangement;
  std::vector<Output> needed;
  for (const Scalar key : arrangement.partition)
    needed.push_back({"key", key});
  for (const SortItem &item : arrangement.order)
    needed.push_back({"key", item.value});
  for (const Call *call : calls)
    forEachInput(*call,
                 [&](Scalar value) { needed.push_back({"argument", value}); });
  llvm::DenseMap<Scalar, ColumnAttr> columnOf;
  for (const auto [output, column] :
       llvm::zip(needed, relations.compute(input, needed)))
    columnOf[output.value] = column;

  mlir::Builder builder(input.getContext());
  const auto columnsOf = [&](const Scalars &values) {
    return builder.getAttr<sql::ColumnsAttr>(llvm::map_to_vector(
        values, [&](Scalar value) { return columnOf[value]; }));
  };
  const auto boundOf = [&](const Frame::Bound &bound) -> mlir::Attribute {
    if (bound.offset)
      return builder.getI64IntegerAttr(*bound.offset);
    return columnOf.lookup(bound.value);
  };
  SmallVector<rel::SortKeyAttr> order;
  for (const auto &[value, descending, nullsFirst] : arrangement.order)
    order.push_back(builder.getAttr<rel::SortKeyAttr>(columnOf[value],
                                                      descending, nullsFirst));
  SmallVector<sql::WindowAttr> functions;
  for (const Call *call : calls)
    functions.push_back(builder.getAttr<sql::WindowAttr>(
        call->result, builder.getStringAttr(call->function.primitive),
        columnsOf(call->function.arguments),
        builder.getAttr<sql::FrameAttr>(
            call->frame.groups, boundOf(call->frame.start),
            boundOf(call->frame.end), columnOf.lookup(call->frame.key))));
  return relations.window(input, columnsOf(arrangement.partition), order,
                          functions);
}

Relation Windows::apply(RelationBuilder &relations, Relation input) const {
  const Reporter &reporter = relations.scalarBuilder().reporter;
  for (const Totals &some : totals)
    if (!reporter.failure())
      input = joinTotals(relations, input, some);

  // Each round takes the first call that is left, which reads only earlier
  // ones, and all that can share its sort.
  llvm::DenseSet<ColumnAttr> missing;
  for (const Call &call : calls)
    missing.insert(call.result);
  const auto isReady = [&](const Call &call) {
    sql::ColumnSet read;
    forEachInput(call, [&](Scalar value) { sql::collectColumns(value, read); });
    return llvm::none_of(read,
                         [&](ColumnAttr c) { return missing.contains(c); });
  };
  for (const Call &first : calls) {
    if (!missing.contains(first.result) || reporter.failure())
      continue;
    SmallVector<const Call *> round;
    for (const Call &call : calls)
      if (missing.contains(call.result) &&
          call.arrangement == first.arrangement && isReady(call))
        round.push_back(&call);
    input = sortAndCall(relations, input, round);
    for (const Call *call : round)
      missing.erase(call->result);
  }
  return input;
}

} // namespace plait::frontend
