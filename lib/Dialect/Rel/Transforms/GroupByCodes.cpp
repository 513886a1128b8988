#include "PlanEditor.h"
#include "plait/Dialect/Rel/Transforms/Passes.h"

namespace mlir::rel {
#define GEN_PASS_DEF_GROUPBYCODES
#include "plait/Dialect/Rel/Transforms/Passes.h.inc"

namespace {

using sql::ColumnAttr;

/// A scanned string field that has a dictionary.
struct CodedField {
  ScanOp scan;
  FieldAttr field;
  /// The column of its codes, once an aggregate has asked for it.
  ColumnAttr code;
};

/// A code reaches wherever its string does: unions and references give new
/// names, and an aggregate that has the string for a key gets the code instead.
class KeyEncoder {
public:
  explicit KeyEncoder(QueryOp query) : plan(query) {}

  void run() {
    for (Operation *op : plan.operators()) {
      renameColumns(op, decoded);
      if (auto scan = dyn_cast<ScanOp>(op))
        noteFields(scan);
      else if (auto aggregate = dyn_cast<AggregateOp>(op))
        PlanEditor::replace(op, [&] { return encodeKeys(aggregate); });
    }
    renameColumns(plan.output(), decoded);
  }

private:
  void noteFields(ScanOp scan) {
    for (const FieldAttr field : scan.getFields())
      if (field.getDictionary() > 0 &&
          field.getColumn().getType().getLogical().isString())
        fields[field.getColumn()] = {scan, field, {}};
  }

  Value encodeKeys(AggregateOp aggregate) {
    const Location loc = aggregate.getLoc();
    SmallVector<ColumnAttr> keys(aggregate.getKeys());
    SmallVector<Definition> strings;
    for (ColumnAttr &key : keys) {
      CodedField coded = fields.lookup(key);
      if (!coded.scan)
        continue;
      if (!coded.code)
        coded.code = scanCodes(coded);
      // The scan may still define the old name, for a filter or a join.
      const ColumnAttr string = plan.newColumn(key);
      decoded[coded.field.getColumn()] = string;
      fields[string] = coded;
      strings.push_back(
          {string, plan.pool.create<sql::DecodeOp>(
                       loc, key.getType(), plan.pool.read(loc, coded.code),
                       coded.scan.getTable(), coded.field.getIndex())});
      key = coded.code;
    }
    aggregate.setKeysAttr(plan.list(keys));
    return plan.map(aggregate, strings);
  }

  ColumnAttr scanCodes(CodedField coded) {
    OpBuilder &builder = plan.builder;
    const FieldAttr field = coded.field;
    const ColumnAttr code = plan.newColumn(builder.getAttr<ColumnAttr>(
        builder.getStringAttr(field.getColumn().getName().strref() + "_code"),
        builder.getType<sql::ValueType>(plait::TypeId::Integer)));
    const auto facts = builder.getAttr<sql::FactsAttr>(
        field.getFacts().getNullable(),
        std::optional(plait::IntegerRange{0, field.getDictionary() - 1}));
    SmallVector<FieldAttr> all(coded.scan.getFields());
    all.push_back(builder.getAttr<FieldAttr>(code, field.getIndex(), facts,
                                             field.getDistinct(),
                                             field.getDictionary()));
    coded.scan.setFieldsAttr(builder.getAttr<FieldsAttr>(all));
    return code;
  }

  PlanEditor plan;
  DenseMap<ColumnAttr, CodedField> fields;
  /// For each scanned string, its latest decoded form.
  Renaming decoded;
};

struct GroupByCodes final : impl::GroupByCodesBase<GroupByCodes> {
  void runOnOperation() override { KeyEncoder(getOperation()).run(); }
};

} // namespace
} // namespace mlir::rel
