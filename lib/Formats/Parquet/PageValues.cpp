#include "PageValues.h"

#include "plait/Storage/Slice.h"
#include "plait/Support/Error.h"

#include <arrow/util/utf8.h>
#include <parquet/encoding.h>

namespace plait::formats {
namespace {

[[noreturn]] void failCut() {
  throw Error("a page is damaged: it holds fewer values than it says");
}

void checkText(std::string_view text) {
  if (!arrow::util::ValidateUTF8(text))
    throw Error("it holds text that is not valid UTF-8");
}

class PlainFixed final : public PageValues {
public:
  PlainFixed(std::span<const uint8_t> bytes, size_t width)
      : rest(bytes), width(width) {}

  const void *next(size_t count) override {
    if (count * width > rest.size())
      failCut();
    return std::exchange(rest, rest.subspan(count * width)).data();
  }

private:
  std::span<const uint8_t> rest;
  size_t width;
};

/// Each string follows its length.
class PlainStrings final : public PageValues {
public:
  PlainStrings(std::span<const uint8_t> bytes, bool isText)
      : position(reinterpret_cast<const char *>(bytes.data())),
        end(position + bytes.size()), isText(isText) {}

  const void *next(size_t count) override {
    views.resize(std::max(count, views.size()));
    const std::span wanted(views.data(), count);
    const char *const limit = end;
    const char *at = position;
    uint32_t lengthBits = 0;
    for (StringView &view : wanted) {
      uint32_t length = 0;
      if (limit - at < 4)
        failCut();
      std::memcpy(&length, at, 4);
      at += 4;
      if (limit - at < length)
        failCut();
      view = storage::makeView(at, length, limit);
      at += length;
      lengthBits |= length;
    }
    // Short lengths read as ASCII, so one pass checks all strings between them.
    if (isText && lengthBits < 0x80)
      checkText({position, at});
    else if (isText)
      for (const StringView &view : wanted)
        checkText(view.view());
    position = at;
    return views.data();
  }

private:
  const char *position;
  const char *end;
  bool isText;
  std::vector<StringView> views;
};

/// Any encoding that Arrow knows.
template <typename Stored>
class ArrowDecoded final : public PageValues {
public:
  ArrowDecoded(const PageSource &source, parquet::Encoding::type encoding,
               std::span<const uint8_t> bytes, int count)
      : source(source), decoder(parquet::MakeTypedDecoder<Stored>(
                            encoding, source.column, source.pool)) {
    decoder->SetData(count, bytes.data(), static_cast<int>(bytes.size()));
  }

  const void *next(size_t count) override {
    if (std::cmp_not_equal(
            decoder->Decode(values.data(), static_cast<int>(count)), count))
      failCut();
    if constexpr (std::is_same_v<Stored, parquet::ByteArrayType>)
      return asViews(count);
    else if constexpr (std::is_same_v<Stored, parquet::FLBAType>)
      return sideBySide(count);
    else
      return values.data();
  }

private:
  const void *asViews(size_t count) {
    views.clear();
    for (const parquet::ByteArray &value : std::span(values.data(), count)) {
      const std::string_view text(value);
      if (source.format.type == TypeId::Text)
        checkText(text);
      views.emplace_back(text);
    }
    return views.data();
  }

  const void *sideBySide(size_t count) {
    joined.clear();
    for (const parquet::FLBA &value : std::span(values.data(), count))
      joined.insert(joined.end(), value.ptr, value.ptr + source.format.width);
    return joined.data();
  }

  PageSource source;
  std::unique_ptr<parquet::TypedDecoder<Stored>> decoder;
  std::array<typename Stored::c_type, kBatchSize> values;
  std::vector<StringView> views;
  std::vector<uint8_t> joined;
};

} // namespace

std::unique_ptr<PageValues> readPageValues(const PageSource &source,
                                           parquet::Encoding::type encoding,
                                           std::span<const uint8_t> bytes,
                                           int count) {
  using parquet::Type;
  const Type::type stored = source.column->physical_type();
  if (encoding == parquet::Encoding::PLAIN && stored == Type::BYTE_ARRAY)
    return std::make_unique<PlainStrings>(bytes,
                                          source.format.type == TypeId::Text);
  if (encoding == parquet::Encoding::PLAIN && stored != Type::BOOLEAN)
    return std::make_unique<PlainFixed>(bytes, source.format.width);

  const auto decode = [&]<typename Stored>(Stored) {
    return std::make_unique<ArrowDecoded<Stored>>(source, encoding, bytes,
                                                  count);
  };
  switch (stored) {
  case Type::BOOLEAN:
    return decode(parquet::BooleanType());
  case Type::INT32:
    return decode(parquet::Int32Type());
  case Type::INT64:
    return decode(parquet::Int64Type());
  case Type::FLOAT:
    return decode(parquet::FloatType());
  case Type::DOUBLE:
    return decode(parquet::DoubleType());
  case Type::BYTE_ARRAY:
    return decode(parquet::ByteArrayType());
  case Type::FIXED_LEN_BYTE_ARRAY:
    return decode(parquet::FLBAType());
  default:
    throw Error("a page has an encoding that its type does not allow");
  }
}

} // namespace plait::formats
