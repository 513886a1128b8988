// What a data frame needs of a result to make a categorical column.

#include "Rows.h"
#include "plait/Support/Hash.h"

#include <bit>

namespace plait {
namespace {

/// Finds a string's position in a list.
class Positions {
public:
  explicit Positions(std::span<const std::string> texts)
      : slots(std::bit_ceil(4 * texts.size() + 1)) {
    for (size_t i = 0; i < texts.size(); ++i) {
      const StringView text(texts[i]);
      slots[slotOf(text)] = {text, static_cast<int32_t>(i)};
    }
  }

  /// -1 if it is not there.
  int32_t find(const StringView &text) const {
    return slots[slotOf(text)].position;
  }

private:
  struct Slot {
    StringView text;
    int32_t position = -1;
  };

  size_t slotOf(const StringView &text) const {
    const size_t mask = slots.size() - 1;
    size_t slot = hashBytes(text.view()) & mask;
    while (slots[slot].position >= 0 && slots[slot].text != text)
      slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<Slot> slots;
};

} // namespace

bool Result::encode(size_t column, std::span<const std::string> categories,
                    size_t firstRow, std::span<int32_t> codes) const {
  if (column >= columns().size() || columns()[column].type != TypeId::Text ||
      firstRow > rowCount() || codes.size() > rowCount() - firstRow)
    throw Error("the result has no TEXT column with those rows");
  const Positions positions(categories);
  const size_t endRow = firstRow + codes.size();
  for (size_t i = 0; i < state->chunks.size(); ++i) {
    const size_t start = state->starts[i];
    const auto *texts = state->chunks[i]->values<StringView>(column);
    const uint8_t *nulls = state->chunks[i]->nulls(column);
    const size_t end = std::min(state->starts[i + 1], endRow);
    for (size_t row = std::max(start, firstRow); row < end; ++row) {
      const bool isNull = nulls && nulls[row - start];
      const int32_t code = isNull ? -1 : positions.find(texts[row - start]);
      if (code < 0 && !isNull)
        return false;
      codes[row - firstRow] = code;
    }
  }
  return true;
}

Result Result::blanking(size_t column) const {
  auto blanked = std::make_shared<State>(*state);
  blanked->columns.at(column).type = TypeId::Null;
  return Result(blanked);
}

} // namespace plait
