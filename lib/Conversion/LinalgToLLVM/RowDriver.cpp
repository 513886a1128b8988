#include "RowFunction.h"
#include "plait/Catalog/KernelAbi.h"

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace mlir::kernel {
namespace {

/// Writes the loop over rows. A row function of single rows works on the
/// columns in place. One of vectors gets a buffer for each column, which LLVM
/// removes again on inlining it. In the last group, lanes past the end repeat
/// the first, so they raise or loop only where a real row does.
class RowDriver {
public:
  RowDriver(LLVM::LLVMFuncOp row, ArrayRef<Column> columns)
      : b(row.getLoc(), row), row(row), columns(columns),
        pointer(b.getType<LLVM::LLVMPointerType>()) {
    if (!columns.empty())
      if (const auto wide =
              dyn_cast<VectorType>(columns.front().type.getElementType()))
        lanes = wide.getNumElements();
  }

  void write(StringRef name) {
    const Type i32 = b.getI32Type();
    const Type i64 = b.getI64Type();
    b.setInsertionPointAfter(row);
    auto kernel = LLVM::LLVMFuncOp::create(
        b, name,
        LLVM::LLVMFunctionType::get(i32, {pointer, i64, pointer, pointer}));
    kernel.setNoUnwind(true);
    Region &body = kernel.getBody();
    Block *entry = kernel.addEntryBlock(b);
    Block *test = b.createBlock(&body, body.end(), i64, b.getLoc());
    Block *group = b.createBlock(&body, body.end());
    Block *store = b.createBlock(&body, body.end());
    Block *exit = b.createBlock(&body, body.end(), i32, b.getLoc());
    LLVM::ReturnOp::create(b, exit->getArgument(0));

    b.setInsertionPointToEnd(entry);
    const Value done =
        LLVM::ConstantOp::create(b, i32, plait::abi::kKernelDone);
    prepare(kernel.getArgument(2));
    LLVM::BrOp::create(b, word(0), test);

    b.setInsertionPointToEnd(test);
    first = test->getArgument(0);
    const Value left = LLVM::SubOp::create(b, kernel.getArgument(1), first);
    LLVM::CondBrOp::create(
        b, LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::sgt, left, word(0)),
        group, exit, done);

    b.setInsertionPointToEnd(group);
    SmallVector<Value> arguments = lanes == 1 ? findRow() : loadGroup(left);
    arguments.append({kernel.getArgument(3), kernel.getArgument(0)});
    const Value status = LLVM::CallOp::create(b, row, arguments).getResult();
    LLVM::CondBrOp::create(
        b, LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, status, done),
        store, exit, status);

    b.setInsertionPointToEnd(store);
    if (lanes > 1)
      storeGroup();
    LLVM::BrOp::create(b, Value(LLVM::AddOp::create(b, first, word(lanes))),
                       test);
  }

private:
  /// Rows lie inside strings of bytes, at any address.
  static constexpr unsigned kAnyAlignment = 1;

  Value word(int64_t value) {
    return LLVM::ConstantOp::create(b, b.getI64Type(), value);
  }

  Value advance(Value address, Type element, Value count) {
    return LLVM::GEPOp::create(b, address.getType(), element, address, count);
  }

  Value splat(Value value) {
    const auto type = VectorType::get(lanes, value.getType());
    const Value poison = LLVM::PoisonOp::create(b, type);
    const Value one = LLVM::InsertElementOp::create(b, poison, value, word(0));
    return LLVM::ShuffleVectorOp::create(b, one, poison,
                                         SmallVector<int32_t>(lanes, 0));
  }

  static Type numberType(const Column &column) {
    return getElementTypeOrSelf(column.type.getElementType());
  }

  /// What a column holds for each row: a number, or an address.
  Type entryType(size_t i) const {
    return columns[i].type.getRank() == 0 ? numberType(columns[i]) : pointer;
  }

  Value entryAddress(size_t i) {
    return advance(starts[i], entryType(i), first);
  }

  void prepare(Value table) {
    for (const auto [i, column] : llvm::enumerate(columns)) {
      starts.push_back(LLVM::LoadOp::create(
          b, pointer, advance(table, pointer, word(static_cast<int64_t>(i)))));
      if (lanes > 1)
        buffers.push_back(
            LLVM::AllocaOp::create(b, pointer, column.type.getElementType(),
                                   word(column.type.getNumElements())));
    }
  }

  SmallVector<Value> findRow() {
    return llvm::map_to_vector(
        llvm::seq(columns.size()), [&](size_t i) -> Value {
          if (columns[i].type.getRank() == 0)
            return entryAddress(i);
          return LLVM::LoadOp::create(b, pointer, entryAddress(i));
        });
  }

  Value loadEntries(size_t i) {
    const Value address = entryAddress(i);
    const Value filler = splat(LLVM::LoadOp::create(b, entryType(i), address));
    return LLVM::MaskedLoadOp::create(b, filler.getType(), address, present,
                                      filler, kAnyAlignment,
                                      /*nontemporal=*/false);
  }

  /// Visits each element of a tensor column, with its place in the buffer and
  /// its address in each row.
  void forEachElement(size_t i, function_ref<void(Value, Value)> visit) {
    const Value rows = loadEntries(i);
    const MemRefType type = columns[i].type;
    for (const int64_t element : llvm::seq(type.getNumElements()))
      visit(advance(buffers[i], type.getElementType(), word(element)),
            advance(rows, numberType(columns[i]), word(element)));
  }

  SmallVector<Value> loadGroup(Value left) {
    const Value positions = LLVM::ConstantOp::create(
        b, b.getI64VectorAttr(llvm::to_vector(llvm::seq(lanes))));
    present = LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::slt, positions,
                                   splat(left));
    const Value all = splat(LLVM::ConstantOp::create(b, b.getI1Type(), 1));
    for (const auto [i, column] : llvm::enumerate(columns)) {
      if (column.isResult)
        continue;
      if (column.type.getRank() == 0)
        LLVM::StoreOp::create(b, loadEntries(i), buffers[i]);
      else
        forEachElement(i, [&](Value place, Value addresses) {
          const Value element = LLVM::masked_gather::create(
              b, column.type.getElementType(), addresses, all, ValueRange(),
              kAnyAlignment);
          LLVM::StoreOp::create(b, element, place);
        });
    }
    return buffers;
  }

  void storeGroup() {
    for (const auto [i, column] : llvm::enumerate(columns)) {
      const auto load = [&](Value place) -> Value {
        return LLVM::LoadOp::create(b, column.type.getElementType(), place);
      };
      if (!column.isResult)
        continue;
      if (column.type.getRank() == 0)
        LLVM::MaskedStoreOp::create(b, load(buffers[i]), entryAddress(i),
                                    present, kAnyAlignment);
      else
        forEachElement(i, [&](Value place, Value addresses) {
          LLVM::masked_scatter::create(b, load(place), addresses, present,
                                       kAnyAlignment);
        });
    }
  }

  ImplicitLocOpBuilder b;
  LLVM::LLVMFuncOp row;
  ArrayRef<Column> columns;
  Type pointer;
  int64_t lanes = 1;
  SmallVector<Value> starts;
  SmallVector<Value> buffers;
  /// The current group's first row, and which of its lanes have one.
  Value first;
  Value present;
};

} // namespace

void addRowDriver(StringRef name, LLVM::LLVMFuncOp row,
                  ArrayRef<Column> columns) {
  RowDriver(row, columns).write(name);
}

} // namespace mlir::kernel
