#pragma once

#include "NestedReader.h"
#include "ValueConverter.h"
#include "plait/Storage/Slice.h"

#include <arrow/array/data.h>

namespace plait::formats {

/// The type behind any extension.
const arrow::DataType &storageOf(const arrow::DataType &type);

/// The format of a type's values, or of the entries of its dictionary.
/// Booleans, strings and nested values count as already unpacked.
std::optional<ValueFormat> formatOf(const arrow::DataType &declared);

/// The dictionary of an array, in the form that scans take.
struct ImportedDictionary {
  ImportedDictionary(std::shared_ptr<arrow::ArrayData> array,
                     MemoryAccount &memory);

  /// Whether `other` is the same memory, as it is in the batches of one column.
  bool holds(const arrow::ArrayData &other) const;

  std::shared_ptr<arrow::ArrayData> source;
  Buffer values;
  /// A bit per entry, clear for NULL. Empty if none is.
  Buffer valid;
  storage::Dictionary entries;
};

/// Makes slices of the arrays of one type, in place where the layout allows.
class ArrayReader {
public:
  /// `formatOf` must know the type.
  ArrayReader(const arrow::DataType &type, MemoryAccount &memory);

  /// The rows from `first` on. `dictionary` is the array's, if it has one. The
  /// slice lasts until the next call. Throws `Error` for an impossible value.
  storage::Slice read(const arrow::ArrayData &array, size_t first,
                      const storage::Selection &selection,
                      const ImportedDictionary *dictionary = nullptr);

private:
  void readFixed(const arrow::ArrayData &array, size_t start, size_t rows,
                 storage::Slice &slice);
  void readViews(const arrow::ArrayData &array, size_t start,
                 const storage::Selection &selection, const uint64_t *present);
  void attach(const ImportedDictionary &dictionary, size_t rows,
              storage::Slice &slice);

  arrow::Type::type kind;
  /// For a dictionary, that of the indices.
  ValueFormat format;
  ValueConverter converter;
  Buffer values;
  std::unique_ptr<NestedReader> nested;
  storage::RowMask valid{};
  std::array<uint32_t, kBatchSize> codes;
};

} // namespace plait::formats
