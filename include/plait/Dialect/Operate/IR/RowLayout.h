#pragma once

#include "plait/Dialect/Operate/IR/Operate.h"

namespace mlir::operate {

/// Where a join or an aggregation keeps each slot of its schema. A row starts
/// with the word that the runtime finds it by, and holds no address of another
/// row, so it can be moved. All zeros is the state of an empty accumulator.
struct RowLayout {
  struct Field {
    SlotAttr slot;
    plait::PhysicalType type = plait::PhysicalType::Int8;
    unsigned offset = 0;
    /// Of a byte that is 1 if there is a value, for slots that can lack one.
    std::optional<unsigned> presenceOffset;
  };

  explicit RowLayout(Type state);

  SmallVector<Field> keys;
  SmallVector<Field> values;
  /// Of a flagged join's byte that says whether the row was matched.
  unsigned flagOffset = 0;
  unsigned size = 0;
};

} // namespace mlir::operate
