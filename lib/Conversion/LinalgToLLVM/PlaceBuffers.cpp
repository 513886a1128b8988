#include "RowFunction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

#include <map>

namespace mlir::kernel {
namespace {

constexpr int64_t kAlignment = 64;

int64_t bytesOf(MemRefType type) {
  const uint64_t element = DataLayout().getTypeSize(type.getElementType());
  return static_cast<int64_t>(
      llvm::alignTo(element * type.getNumElements(), kAlignment));
}

/// Hands out offsets. A buffer takes over the place of a dead one of its size.
class Scratch {
public:
  explicit Scratch(Block &body) : body(body) {}

  /// Call it on allocs in their order.
  int64_t place(memref::AllocOp alloc) {
    // A buffer lives through the whole of any loop that uses it.
    Operation *first = body.findAncestorOpInBlock(*alloc);
    Operation *last = first;
    for (Operation *user : alloc->getUsers())
      if (Operation *top = body.findAncestorOpInBlock(*user);
          last->isBeforeInBlock(top))
        last = top;

    const int64_t bytes = bytesOf(alloc.getType());
    for (Slot &slot : slots[bytes]) {
      if (slot.lastUse->isBeforeInBlock(first)) {
        slot.lastUse = last;
        return slot.offset;
      }
    }
    slots[bytes].push_back({size, last});
    return std::exchange(size, size + bytes);
  }

  int64_t size = 0;

private:
  struct Slot {
    int64_t offset;
    Operation *lastUse;
  };

  Block &body;
  std::map<int64_t, SmallVector<Slot>> slots;
};

} // namespace

FailureOr<int64_t> placeBuffers(func::FuncOp function) {
  // LLVM keeps in registers what it can of a buffer on the stack.
  constexpr int64_t kLargestOnStack = 1024;
  constexpr int64_t kMostStack = int64_t{64} << 10;
  constexpr int64_t kMostScratch = int64_t{8} << 30;

  Block &body = function.front();
  Scratch scratch(body);
  int64_t stack = 0;
  SmallVector<std::pair<memref::AllocOp, std::optional<int64_t>>> offsets;
  function.walk([&](memref::AllocOp alloc) { offsets.push_back({alloc, {}}); });
  for (auto &[alloc, offset] : offsets) {
    const int64_t bytes = bytesOf(alloc.getType());
    if (bytes <= kLargestOnStack && stack + bytes <= kMostStack)
      stack += bytes;
    else
      offset = scratch.place(alloc);
    if (scratch.size > kMostScratch)
      return emitError(alloc.getLoc(), "the tensors in use here are too large: "
                                       "together they may take 8 GiB");
  }

  auto builder = OpBuilder::atBlockBegin(&body);
  const Location loc = function.getLoc();
  (void)function.insertArgument(
      body.getNumArguments(),
      MemRefType::get(scratch.size, builder.getI8Type()), {}, loc);
  for (auto [alloc, offset] : offsets) {
    if (offset)
      alloc.replaceAllUsesWith(
          memref::ViewOp::create(
              builder, loc, alloc.getType(), body.getArguments().back(),
              arith::ConstantOp::create(builder, loc,
                                        builder.getIndexAttr(*offset)),
              ValueRange())
              .getResult());
    else
      alloc.replaceAllUsesWith(
          memref::AllocaOp::create(builder, loc, alloc.getType()).getResult());
  }
  for (auto [alloc, offset] : offsets)
    alloc.erase();
  return scratch.size;
}

} // namespace mlir::kernel
