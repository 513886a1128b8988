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
        .Case([&](WindowOp op) { renameWindow(op); })
        .Case([&](DrawOp op) { op.setColumnAttr(renamed(op.getColumn())); })
        .Case([&](ExpandOp op) {
          op.setCountAttr(renamed(op.getCount()));
          op.setIndexAttr(renamed(op.getIndex()));
        })
        .Case<ValuesOp, MapOp, OutputOp, WorkingOp>(
            [&](auto op) { op.setColumnsAttr(list(op.getColumnsAttr())); })
        .Case<UnionOp, ReferenceOp, RecursiveOp>([&](auto op) {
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

  void renameWindow(WindowOp op) {
    op.setPartitionAttr(list(op.getPartitionAttr()));
    op.setOrderAttr(list(op.getOrderAttr()));
    op.setCallsAttr(list(op.getCallsAttr()));
  }

  sql::WindowAttr renamed(sql::WindowAttr call) {
    const auto bound = [&](Attribute at) {
      const auto column = dyn_cast_if_present<ColumnAttr>(at);
      return column ? renamed(column) : at;
    };
    const sql::FrameAttr frame = call.getFrame();
    return sql::WindowAttr::get(
        call.getContext(), renamed(call.getResult()), call.getFunction(),
        list(call.getArguments()),
        sql::FrameAttr::get(call.getContext(), frame.getGroups(),
                            bound(frame.getStart()), bound(frame.getEnd()),
                            renamed(frame.getKey())));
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
        aggregation.getDistinct(), aggregation.getKernel());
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
