#include "PlanEditor.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::rel;
using sql::ColumnAttr;
using sql::ColumnsAttr;

namespace {

/// Does what an `AttrTypeReplacer` would, many times faster, since it knows
/// where the columns are.
class Renamer {
public:
  explicit Renamer(const Renaming &renaming) : renaming(renaming) {}

  void rename(Operation *op) {
    for (Region &region : op->getRegions())
      for (sql::ColumnOp read : region.getOps<sql::ColumnOp>())
        read.setColumnAttr(renamed(read.getColumn()));

    llvm::TypeSwitch<Operation *>(op)
        .Case([&](ScanOp op) { op.setFieldsAttr(list(op.getFieldsAttr())); })
        .Case([&](SortOp op) { op.setKeysAttr(list(op.getKeysAttr())); })
        .Case([&](JoinOp op) { op.setMarkerAttr(renamed(op.getMarkerAttr())); })
        .Case([&](AggregateOp op) { renameAggregate(op); })
        .Case<ValuesOp, MapOp, OutputOp>(
            [&](auto op) { op.setColumnsAttr(list(op.getColumnsAttr())); })
        .Case<UnionOp, ReferenceOp>([&](auto op) {
          op.setColumnsAttr(list(op.getColumnsAttr()));
          op.setSourcesAttr(list(op.getSourcesAttr()));
        });
  }

private:
  /// Two keys may become one.
  void renameAggregate(AggregateOp op) {
    const sql::ColumnSet keys(llvm::from_range, all(op.getKeys()));
    op.setKeysAttr(ColumnsAttr::get(op.getContext(), keys.getArrayRef()));
    op.setAggregationsAttr(list(op.getAggregationsAttr()));
  }

  ColumnAttr renamed(ColumnAttr column) {
    return renaming.lookup_or(column, column);
  }

  ColumnsAttr renamed(ColumnsAttr columns) { return list(columns); }

  FieldAttr renamed(FieldAttr field) {
    if (!renaming.contains(field.getColumn()))
      return field;
    return FieldAttr::get(field.getContext(), renamed(field.getColumn()),
                          field.getIndex(), field.getFacts(),
                          field.getDistinct(), field.getDictionary());
  }

  SortKeyAttr renamed(SortKeyAttr key) {
    return SortKeyAttr::get(key.getContext(), renamed(key.getColumn()),
                            key.getDescending(), key.getNullsFirst());
  }

  AggregationAttr renamed(AggregationAttr aggregation) {
    return AggregationAttr::get(
        aggregation.getContext(), renamed(aggregation.getResult()),
        aggregation.getKind(), all(aggregation.getArguments()),
        aggregation.getDistinct());
  }

  template <typename Element>
  SmallVector<Element> all(ArrayRef<Element> elements) {
    return llvm::map_to_vector(elements, [&](Element e) { return renamed(e); });
  }

  template <typename List>
  List list(List before) {
    const auto after = all(before.getValue());
    return llvm::equal(before.getValue(), after)
               ? before
               : List::get(before.getContext(), after);
  }

  const Renaming &renaming;
};

} // namespace

void rel::renameColumns(Operation *op, const Renaming &renaming) {
  if (!renaming.empty())
    Renamer(renaming).rename(op);
}
