#include "Worker.h"

#include "plait/Catalog/KernelAbi.h"
#include "plait/Support/Nested.h"

namespace plait::runtime {

namespace {

/// Reads one row of a kernel's result columns, in their order.
class ResultReader {
public:
  ResultReader(NestedWriter &writer, void *const *columns, int64_t row)
      : writer(writer), columns(columns), row(row) {}

  void addItems(LogicalType type) {
    if (type.isSequence()) {
      int64_t count = 1;
      for (LogicalType level = type; level.isSequence();
           level = level.element())
        count *= level.length;
      elements = count > abi::kMostSpread
                     ? static_cast<const std::byte *const *>(*columns++)[row]
                     : nullptr;
      return addElements(type);
    }
    for (const Member &field : type.members()) {
      if (!field.type.isNested()) {
        writer.add(Datum::load(field.type.physical(), *columns++, row));
        continue;
      }
      writer.open();
      addItems(field.type);
      writer.close();
    }
  }

private:
  void addElements(LogicalType array) {
    const LogicalType element = array.element();
    const PhysicalType physical = element.physical();
    if (elements && !element.isString()) {
      writer.addPacked(elements, array.length);
      elements += array.length * byteWidth(physical);
      return;
    }
    for (uint32_t i = 0; i < array.length; ++i) {
      if (element.isSequence()) {
        writer.open();
        addElements(element);
        writer.close();
      } else if (elements) {
        writer.add(Datum::load(physical, elements, 0));
        elements += byteWidth(physical);
      } else {
        writer.add(Datum::load(physical, *columns++, row));
      }
    }
  }

  NestedWriter &writer;
  void *const *columns;
  int64_t row;
  /// The rest of the current tensor; null if it is spread.
  const std::byte *elements = nullptr;
};

} // namespace

std::byte *Worker::workspace(size_t size) {
  if (room.size() < size)
    room = Buffer(query.memory(), size);
  return room.data();
}

} // namespace plait::runtime

std::byte *plait::abi::plaitWorkspace(Worker *worker, uint64_t size) noexcept {
  auto &self = runtime::Worker::from(worker);
  return self.guard([&] { return self.workspace(size); });
}

int32_t plait::abi::plaitPackTensors(Worker *worker, const LogicalType *type,
                                     void *const *columns, int64_t row,
                                     Datum *result) noexcept {
  return runtime::Worker::from(worker).guard([&] {
    thread_local NestedWriter writer;
    writer.start(*type);
    runtime::ResultReader(writer, columns, row).addItems(*type);
    const std::string_view bytes = writer.finish();
    char *copy = worker->kernels->allocate(bytes.size());
    if (!copy)
      return false;
    std::ranges::copy(bytes, copy);
    *result = Datum::of(StringView({copy, bytes.size()}));
    return true;
  });
}
