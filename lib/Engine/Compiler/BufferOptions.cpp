#include "BufferOptions.h"

namespace plait::engine {
namespace {

using namespace mlir::operate;
using llvm::ArrayRef;
using mlir::sql::ColumnAttr;

class Positions {
public:
  explicit Positions(SchemaAttr schema) {
    for (const auto [position, slot] : llvm::enumerate(schema.getValues()))
      positions.try_emplace(slot.getColumn(), position);
  }

  size_t of(ColumnAttr column) const { return positions.at(column); }

  std::vector<runtime::SortKey> of(ArrayRef<OrderAttr> order) const {
    std::vector<runtime::SortKey> keys;
    for (const OrderAttr key : order)
      keys.push_back(
          {of(key.getColumn()), key.getDescending(), key.getNullsFirst()});
    return keys;
  }

  runtime::Frame of(mlir::sql::FrameAttr frame) const {
    return {frame.getGroups(), boundOf(frame.getStart()),
            boundOf(frame.getEnd()), frame.getKey() ? of(frame.getKey()) : 0};
  }

private:
  runtime::Frame::Bound boundOf(mlir::Attribute bound) const {
    if (!bound)
      return runtime::Frame::Unbounded();
    if (const auto offset = llvm::dyn_cast<mlir::IntegerAttr>(bound))
      return offset.getInt();
    return runtime::Frame::AtValue{of(llvm::cast<ColumnAttr>(bound))};
  }

  llvm::DenseMap<ColumnAttr, size_t> positions;
};

} // namespace

std::optional<Leaders> leadersOf(const Pipeline &pipeline,
                                 const Schema &table) {
  // Each reader keeps that many values.
  constexpr uint64_t kMostLeaders = 10'000;
  auto sort = llvm::dyn_cast_if_present<BufferInitOp>(pipeline.init);
  if (!sort || !sort.getOrder() ||
      !llvm::all_of(pipeline.chain,
                    llvm::IsaPred<MapOp, CountRowsOp, BufferSourceOp>))
    return std::nullopt;
  const runtime::BufferOptions options = describeBuffer(sort);
  if (options.per > 0 || options.order.empty() || options.rowsNeeded() == 0 ||
      options.rowsNeeded() > kMostLeaders)
    return std::nullopt;
  const runtime::SortKey key = options.order.front();
  auto feed = llvm::cast<BufferSourceOp>(pipeline.chain.back());
  const ColumnAttr column =
      mlir::sql::asColumn(mlir::sql::yielded(feed.getInputs())[key.column]);
  const mlir::ArrayAttr fields =
      llvm::cast<ScanInitOp>(pipeline.source).getCols();
  for (const auto [position, field] :
       llvm::enumerate(fields.getAsRange<mlir::operate::FieldAttr>())) {
    const SlotAttr slot = field.getSlot();
    if (slot.getColumn() == column &&
        slot.logicalType() == table[field.getIndex()].type &&
        !(key.nullsFirst && slot.facts().nullable))
      return Leaders{position, key.descending, options.rowsNeeded()};
  }
  return std::nullopt;
}

runtime::Formats formatsOf(ArrayRef<SlotAttr> slots) {
  runtime::Formats formats;
  for (const SlotAttr slot : slots)
    formats.push_back({slot.logicalType().physical(), slot.facts().nullable});
  return formats;
}

runtime::BufferOptions describeBuffer(BufferInitOp init) {
  const SchemaAttr schema = init.getType().getSchema();
  return {.formats = formatsOf(schema.getValues()),
          .order = Positions(schema).of(
              init.getOrder().value_or(ArrayRef<OrderAttr>())),
          .limit = init.getLimit(),
          .offset = init.getOffset(),
          .per = init.getPer()};
}

runtime::WindowOptions describeWindow(WindowInitOp init) {
  const SchemaAttr schema = init.getType().getSchema();
  const Positions positions(schema);
  runtime::WindowOptions options{.formats = formatsOf(schema.getValues()),
                                 .order = positions.of(init.getOrder()),
                                 .partitionKeys = init.getPartition()};
  for (const auto [call, slot] :
       llvm::zip(init.getCalls(), schema.getComputed())) {
    runtime::WindowCall &described = options.calls.emplace_back(
        runtime::WindowCall{.frame = positions.of(call.getFrame()),
                            .result = slot.logicalType(),
                            .nullable = slot.facts().nullable,
                            .location = mlir::sql::placeOf(init.getLoc())});
    const llvm::StringRef name = call.getFunction();
    if (const std::optional<WindowFunction> function = findWindowFunction(name))
      described.function = *function;
    else
      described.function = findAggregate(name);
    for (const ColumnAttr argument : call.getArguments())
      described.arguments.push_back(positions.of(argument));
  }
  return options;
}

} // namespace plait::engine
