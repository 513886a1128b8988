#include "Worker.h"

#include "plait/Support/Nested.h"

namespace plait::runtime {

/// Adds an array's elements, and steps `numbers` past them.
static void addElements(NestedWriter &writer, LogicalType array,
                        const double *&numbers) {
  if (!array.element().isSequence()) {
    writer.addPacked(numbers, array.length);
    numbers += array.length;
    return;
  }
  for (uint32_t i = 0; i < array.length; ++i) {
    writer.open();
    addElements(writer, array.element(), numbers);
    writer.close();
  }
}

/// Adds the items of a nested value, and steps `columns` past those it reads.
static void addItems(NestedWriter &writer, LogicalType type,
                     void *const *&columns, int64_t row) {
  if (type.isSequence()) {
    const double *numbers = static_cast<double *const *>(*columns++)[row];
    return addElements(writer, type, numbers);
  }
  for (const Member &field : type.members()) {
    if (!field.type.isNested()) {
      writer.add(Datum::of(static_cast<const double *>(*columns++)[row]));
      continue;
    }
    writer.open();
    addItems(writer, field.type, columns, row);
    writer.close();
  }
}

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
    runtime::addItems(writer, *type, columns, row);
    const std::string_view bytes = writer.finish();
    char *copy = worker->kernels->allocate(bytes.size());
    if (!copy)
      return false;
    std::ranges::copy(bytes, copy);
    *result = Datum::of(StringView({copy, bytes.size()}));
    return true;
  });
}
