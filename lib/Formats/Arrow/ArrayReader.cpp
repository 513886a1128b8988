#include "ArrayReader.h"

#include "plait/Storage/Simd.h"
#include "plait/Support/Error.h"

#include <arrow/buffer.h>
#include <arrow/extension_type.h>
#include <arrow/type_traits.h>
#include <arrow/util/binary_view_util.h>
#include <arrow/util/bitmap_ops.h>

namespace plait::formats {
namespace {

using arrow::Type;
using storage::Selection;
using storage::Slice;

template <typename Temporal>
int64_t ticksPerSecond(const arrow::DataType &type) {
  const auto unit = static_cast<const Temporal &>(type).unit();
  return static_cast<int64_t>(powerOfTen(3 * static_cast<int>(unit)));
}

std::optional<ValueFormat> temporalFormat(const arrow::DataType &type,
                                          size_t width) {
  switch (type.id()) {
  case Type::DATE32:
    return ValueFormat{TypeId::Date, width};
  case Type::DATE64:
    return ValueFormat{.type = TypeId::Date,
                       .width = width,
                       .divisor = Interval::kMicrosPerDay / 1000};
  case Type::TIME32:
  case Type::TIME64:
    return ValueFormat::ofTicks(TypeId::Time, width,
                                ticksPerSecond<arrow::TimeType>(type));
  case Type::TIMESTAMP:
    return ValueFormat::ofTimestamp(
        !static_cast<const arrow::TimestampType &>(type).timezone().empty(),
        ticksPerSecond<arrow::TimestampType>(type));
  case Type::DURATION:
    return ValueFormat::ofTicks(TypeId::Interval, width,
                                ticksPerSecond<arrow::DurationType>(type));
  case Type::INTERVAL_MONTHS:
    return ValueFormat{TypeId::Interval, width, Layout::Months};
  case Type::INTERVAL_DAY_TIME:
    return ValueFormat{TypeId::Interval, width, Layout::DaysMillis};
  case Type::INTERVAL_MONTH_DAY_NANO:
    return ValueFormat{TypeId::Interval, width, Layout::MonthsDaysNanos};
  default:
    return std::nullopt;
  }
}

/// The format of what an array's own buffer holds.
ValueFormat formatOfBuffer(const arrow::DataType &type) {
  const auto *coded =
      dynamic_cast<const arrow::DictionaryType *>(&storageOf(type));
  return formatOf(coded ? *coded->index_type() : type).value_or(ValueFormat());
}

const uint8_t *bytesOf(const arrow::ArrayData &array, int buffer) {
  return array.GetValues<uint8_t>(buffer, 0);
}

template <typename Offset>
void readOffsets(const arrow::ArrayData &array, size_t start,
                 const Selection &selection, StringView *out) {
  const Offset *offsets = array.GetValues<Offset>(1, 0) + start;
  if (int64_t{offsets[selection.rows()] - offsets[0]} > UINT32_MAX)
    for (const size_t row : selection.positions())
      if (int64_t{offsets[row + 1] - offsets[row]} > UINT32_MAX)
        throw Error("a string is longer than 4 GB");
  storage::makeViews(offsets, array.GetValues<char>(2, 0), selection, out);
}

} // namespace

const arrow::DataType &storageOf(const arrow::DataType &type) {
  const arrow::DataType *inner = &type;
  while (const auto *outer = dynamic_cast<const arrow::ExtensionType *>(inner))
    inner = outer->storage_type().get();
  return *inner;
}

std::optional<ValueFormat> formatOf(const arrow::DataType &declared) {
  if (const auto *extension =
          dynamic_cast<const arrow::ExtensionType *>(&declared);
      extension && extension->extension_name() == "arrow.uuid")
    return ValueFormat{TypeId::Uuid, sizeof(Int128), Layout::Uuid};
  const arrow::DataType &type = storageOf(declared);
  if (const std::optional<LogicalType> nested = nestedTypeOf(type))
    return ValueFormat{*nested, sizeof(StringView)};
  const auto width = static_cast<size_t>(type.byte_width());
  if (arrow::is_integer(type.id()))
    return ValueFormat::ofInteger(type.bit_width(),
                                  arrow::is_signed_integer(type.id()), width);
  switch (type.id()) {
  case Type::NA:
    return ValueFormat{TypeId::Null, 1};
  case Type::BOOL:
    return ValueFormat{TypeId::Boolean, 1};
  case Type::HALF_FLOAT:
    return ValueFormat{TypeId::Real, width, Layout::Half};
  case Type::FLOAT:
    return ValueFormat{TypeId::Real, width};
  case Type::DOUBLE:
    return ValueFormat{TypeId::Double, width};
  case Type::DECIMAL32:
  case Type::DECIMAL64:
  case Type::DECIMAL128: {
    const auto &decimal = static_cast<const arrow::DecimalType &>(type);
    return ValueFormat::ofDecimal(decimal.precision(), decimal.scale(), width,
                                  Layout::Native);
  }
  case Type::STRING:
  case Type::LARGE_STRING:
  case Type::STRING_VIEW:
    return ValueFormat{TypeId::Text, sizeof(StringView)};
  case Type::BINARY:
  case Type::LARGE_BINARY:
  case Type::BINARY_VIEW:
    return ValueFormat{TypeId::Blob, sizeof(StringView)};
  case Type::FIXED_SIZE_BINARY:
    return ValueFormat{TypeId::Blob, width, Layout::FixedString};
  case Type::DICTIONARY: {
    const arrow::DataType &entries =
        *static_cast<const arrow::DictionaryType &>(type).value_type();
    const Type::type kind = storageOf(entries).id();
    return kind == Type::DICTIONARY || arrow::is_nested(kind)
               ? std::nullopt
               : formatOf(entries);
  }
  default:
    return temporalFormat(type, width);
  }
}

ImportedDictionary::ImportedDictionary(std::shared_ptr<arrow::ArrayData> array,
                                       MemoryAccount &memory)
    : source(std::move(array)) {
  const auto size = static_cast<size_t>(source->length);
  if (source->GetNullCount() == source->length)
    return;
  if (size > INT32_MAX)
    throw Error("a dictionary has more than 2^31 entries");
  if (source->GetNullCount() > 0)
    valid = Buffer(memory, storage::paddedRows(size) / 8);
  ArrayReader reader(*source->type, memory);
  for (size_t first = 0; first < size; first += kBatchSize) {
    const size_t rows = std::min<size_t>(kBatchSize, size - first);
    const Slice slice = reader.read(*source, first, Selection(rows));
    const size_t width = byteWidth(slice.type);
    if (first == 0)
      values = storage::allocateValues(memory, slice.type, size);
    std::byte *out = values.data() + first * width;
    std::memcpy(out, slice.values, rows * width);
    entries.type = slice.type;
    if (!slice.valid)
      continue;
    std::memcpy(valid.data() + first / 8, slice.valid,
                storage::paddedRows(rows) / 8);
    for (size_t row = 0; row < rows; ++row)
      if (!storage::isSet(slice.valid, row))
        std::memset(out + row * width, 0, width);
  }
  entries.values = values.data();
  entries.size = size;
}

bool ImportedDictionary::holds(const arrow::ArrayData &other) const {
  const auto address = [](const std::shared_ptr<arrow::Buffer> &buffer) {
    return buffer && buffer->size() > 0 ? buffer->data() : nullptr;
  };
  return source->offset == other.offset && source->length == other.length &&
         std::ranges::equal(source->buffers, other.buffers, {}, address,
                            address);
}

ArrayReader::ArrayReader(const arrow::DataType &type, MemoryAccount &memory)
    : kind(storageOf(type).id()), format(formatOfBuffer(type)),
      converter(format, format.type),
      values(storage::allocateValues(memory, converter.result())) {
  if (format.type.isNested())
    nested = std::make_unique<NestedReader>(type, memory);
}

Slice ArrayReader::read(const arrow::ArrayData &array, size_t first,
                        const Selection &selection,
                        const ImportedDictionary *dictionary) {
  if (kind == Type::NA)
    return Slice::allNull();
  const size_t start = array.offset + first;
  const size_t rows = selection.rows();
  const auto copyBits = [&](auto copy, int buffer, storage::RowMask &mask) {
    copy(bytesOf(array, buffer), start, rows,
         reinterpret_cast<uint8_t *>(mask.data()), 0);
    return mask.data();
  };
  using Copy = void (*)(const uint8_t *, int64_t, int64_t, uint8_t *, int64_t);
  Slice slice{.type = converter.result(), .values = values.data()};
  if (array.GetNullCount() > 0)
    slice.valid = copyBits(Copy{arrow::internal::CopyBitmap}, 0, valid);

  if (nested) {
    nested->read(array, first, selection, values.data<StringView>());
  } else if (kind == Type::BOOL) {
    storage::RowMask falses{};
    storage::simd::expandClearBits(
        copyBits(Copy{arrow::internal::InvertBitmap}, 1, falses), rows,
        values.data<uint8_t>());
  } else if (arrow::is_binary_like(kind)) {
    readOffsets<int32_t>(array, start, selection, values.data<StringView>());
  } else if (arrow::is_large_binary_like(kind)) {
    readOffsets<int64_t>(array, start, selection, values.data<StringView>());
  } else if (arrow::is_binary_view_like(kind)) {
    readViews(array, start, selection, slice.valid);
  } else {
    readFixed(array, start, rows, slice);
  }
  if (dictionary)
    attach(*dictionary, rows, slice);
  return slice;
}

void ArrayReader::readFixed(const arrow::ArrayData &array, size_t start,
                            size_t rows, Slice &slice) {
  const uint8_t *raw = bytesOf(array, 1) + start * format.width;
  // Arrow promises neither the alignment nor the padding of a slice.
  const bool fitsInPlace =
      converter.isIdentity() &&
      reinterpret_cast<uintptr_t>(raw) % format.width == 0 &&
      std::cmp_less_equal(start + storage::paddedRows(rows),
                          array.offset + array.length);
  if (fitsInPlace)
    slice.values = raw;
  else
    converter.convert(raw, rows, values.data(), slice.valid);
  if (format.type.isIntegerBacked() &&
      !storage::liesWithin(slice, rows, format.type.range()))
    throw Error("a value is out of range for " + format.type.str());
}

void ArrayReader::readViews(const arrow::ArrayData &array, size_t start,
                            const Selection &selection,
                            const uint64_t *present) {
  using View = arrow::BinaryViewType::c_type;
  const View *views = array.GetValues<View>(1, 0) + start;
  for (const size_t row : selection.positions()) {
    StringView &out = values.data<StringView>()[row];
    if (views[row].is_inline())
      out = std::bit_cast<StringView>(views[row]);
    else if (!present || storage::isSet(present, row))
      out = StringView(
          arrow::util::FromBinaryView(views[row], array.buffers.data() + 2));
  }
}

/// Turns a slice of indices into one of the dictionary's entries.
void ArrayReader::attach(const ImportedDictionary &dictionary, size_t rows,
                         Slice &slice) {
  if (!storage::liesWithin(slice, rows, {0, dictionary.source->length - 1}))
    throw Error("an index lies outside its dictionary");
  if (dictionary.entries.size == 0) {
    slice = Slice::allNull();
    return;
  }
  slice.dictionary = &dictionary.entries;
  const auto *entryIsValid = dictionary.valid.data<uint64_t>();
  if (!slice.valid && !entryIsValid)
    return;
  if (!slice.valid)
    valid.fill(~uint64_t{0});
  // The index of a NULL may be anything.
  visitPhysical(slice.type, [&]<typename T>() {
    if constexpr (std::is_convertible_v<T, uint32_t>)
      for (size_t row = 0; row < rows; ++row)
        codes[row] =
            std::min<uint32_t>(static_cast<const T *>(slice.values)[row],
                               dictionary.entries.size - 1);
  });
  for (size_t row = 0; entryIsValid && row < rows; ++row)
    if (!storage::isSet(entryIsValid, codes[row]))
      valid[row / 64] &= ~(uint64_t{1} << (row % 64));
  slice.type = PhysicalType::Int32;
  slice.values = codes.data();
  slice.valid = valid.data();
}

} // namespace plait::formats
