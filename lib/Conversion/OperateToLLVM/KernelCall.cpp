#include "Invocations.h"
#include "plait/Catalog/KernelAbi.h"

#include "llvm/Support/FormatVariadic.h"

namespace mlir::operate {

namespace abi = plait::abi;
using plait::LogicalType;

/// Of a number, and of an address.
constexpr int64_t kEntry = 8;
constexpr int64_t kView = sizeof(plait::StringView);

/// For each tensor of a result, the bytes of its elements; 0 for a number.
static void measureResult(LogicalType type, SmallVector<int64_t> &sizes) {
  if (type.id == plait::TypeId::Struct) {
    for (const plait::Member &field : type.members())
      measureResult(field.type, sizes);
    return;
  }
  int64_t bytes = type.isSequence() ? kEntry : 0;
  for (; type.isSequence(); type = type.element())
    bytes *= type.length;
  sizes.push_back(bytes);
}

/// The room that each column needs for a row, beside its entry. An array that
/// is an argument needs it for its view, in which a short one lies.
static SmallVector<int64_t> rowBytesOf(sql::InvokeOp op) {
  SmallVector<int64_t> sizes;
  for (const Type type : op.getInputs().getTypes())
    sizes.push_back(sql::logicalType(type).isSequence() ? kView : 0);
  measureResult(op.getType().getLogical(), sizes);
  return sizes;
}

int64_t KernelCall::bytesPerRow(sql::InvokeOp op) {
  int64_t total = 0;
  for (const int64_t bytes : rowBytesOf(op))
    total += kEntry + bytes;
  return total;
}

/// Copies a kernel into the pipeline's module, where LLVM can inline it.
static void import(ModuleOp kernel, ModuleOp into) {
  auto builder = OpBuilder::atBlockBegin(into.getBody());
  for (Operation &symbol : kernel) {
    if (into.lookupSymbol(SymbolTable::getSymbolName(&symbol)))
      continue;
    auto function = dyn_cast<LLVM::LLVMFuncOp>(builder.clone(symbol));
    if (function && !function.isExternal())
      function.setLinkage(LLVM::Linkage::Internal);
  }
}

KernelCall::KernelCall(Code &code, sql::InvokeOp op, int64_t capacity,
                       Value workspace, Reserve reserve)
    : code(code), op(op), workspace(workspace) {
  import(op.getKernel(), code.function()->getParentOfType<ModuleOp>());
  for (const int64_t bytes : rowBytesOf(op))
    columns.push_back(
        {reserve(capacity * kEntry), reserve(capacity * bytes), bytes});
  table = reserve(std::ssize(columns) * kEntry);
  scratch = reserve(op.getScratchBytes());
}

Value KernelCall::at(int64_t offset, Value slot, int64_t size) {
  const Value array = code.element(workspace, code.word(offset), 1);
  return slot ? code.element(array, slot, size) : array;
}

/// The address of an array's elements; see Nested.h for its bytes.
Value KernelCall::checkedElements(const SqlValue &array, int64_t length,
                                  size_t position, Value copy, Block *isNull) {
  constexpr int64_t kCountBytes = sizeof(uint32_t);
  // The count is the view's prefix, whether the rest lies in it or not.
  code.store(array.value, copy);
  const Value count = code.load(code.i32, copy, kCountBytes);
  code.jumpIf(code.compare(Compare::slt, count, code.zero(code.i32)), isNull);
  code.raiseIf(code.compare(Compare::ne, count, code.integer(code.i32, length)),
               llvm::formatv(
                   "array {0} of the call must have {1} elements in every row, "
                   "since the function is compiled for one length; a cast to "
                   "DOUBLE[n] chooses it",
                   position + 1, length),
               op.getLoc());
  const auto width =
      static_cast<int64_t>(plait::byteWidth(array.type.element().physical()));
  const bool isInline =
      kCountBytes + length * width <= plait::StringView::kInlineSize;
  return code.offset(isInline ? code.offset(copy, kCountBytes)
                              : code.load(code.pointer, copy, kView - kEntry),
                     kCountBytes);
}

void KernelCall::storeArguments(ArrayRef<SqlValue> inputs, Value slot,
                                Block *isNull) {
  for (const SqlValue &input : inputs)
    code.jumpIf(input.null, isNull);
  size_t arrays = 0;
  for (const auto [i, column] : llvm::enumerate(columns)) {
    const bool isInput = i < inputs.size();
    Value entry = isInput ? inputs[i].value : Value();
    if (column.rowBytes > 0) {
      entry = at(column.storage, slot, column.rowBytes);
      if (isInput) {
        entry = checkedElements(inputs[i], op.getLengths()[arrays], arrays,
                                entry, isNull);
        ++arrays;
      }
    }
    if (entry)
      code.store(entry, at(column.offset, slot, kEntry));
  }
}

void KernelCall::run(Value count) {
  const Value addresses = at(table, {}, 0);
  for (const auto [i, column] : llvm::enumerate(columns))
    code.store(at(column.offset, {}, 0), addresses,
               static_cast<int64_t>(i) * kEntry);
  const Value status = code.call<abi::TensorKernel>(
      op.getCallee(), {code.argument(0), count, addresses, at(scratch, {}, 0)});
  const auto is = [&](int64_t wanted) {
    return code.compare(Compare::eq, status, code.integer(code.i32, wanted));
  };
  code.returnIf(is(abi::kKernelCancelled), abi::kStopped);
  for (const auto [i, message] : llvm::enumerate(op.getErrors()))
    code.raiseIf(is(static_cast<int64_t>(i) + 1),
                 cast<StringAttr>(message).str(), op.getLoc());
}

SqlValue KernelCall::loadResult(Value slot) {
  const LogicalType type = op.getType().getLogical();
  const Value null = code.compare(Compare::slt, slot, code.word(0));
  const size_t first = op.getInputs().size();
  if (!type.isNested()) {
    const Value safe = code.select(null, code.word(0), slot);
    return {type, code.load(code.f64, at(columns[first].offset, safe, kEntry)),
            null};
  }
  const auto pack = [&] {
    const Value datum = code.allocate(sizeof(plait::Datum));
    code.stopUnless(PLAIT_CALL(
        code, plaitPackTensors, code.argument(0), code.addOperand(type),
        at(table, code.word(first), kEntry), slot, datum));
    return code.load(code.pair, datum);
  };
  return {type, code.choose(code.negate(null), pack, code.zero(code.pair)),
          null,
          /*fleeting=*/true};
}

} // namespace mlir::operate
