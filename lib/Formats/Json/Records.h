#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace plait::formats {

/// Finds the records of some JSON text by its brackets and quotes alone; what
/// lies within them is for the parser to judge.
class JsonRecords {
public:
  enum class Layout : uint8_t {
    Sequence,   ///< One value after another, as in JSON Lines.
    ArrayStart, ///< The elements of an array, from after its `[`.
    ArrayRest,  ///< The same from after an element.
  };
  enum class Ending : uint8_t {
    Clean,       ///< Only blanks are left.
    ArrayClosed, ///< Only `]` and blanks are left.
    Incomplete,  ///< A record starts and does not end.
    Malformed,
  };

  /// Reads up to 64 bytes past `text`.
  explicit JsonRecords(std::string_view text = {},
                       Layout layout = Layout::Sequence)
      : text(text), layout(layout) {}

  std::optional<std::string_view> next();

  /// Why `next` has given nothing, and where.
  Ending ending() const { return reason; }
  const char *place() const { return text.data() + stop; }
  /// The length of the records so far.
  size_t consumed() const { return position; }

private:
  std::nullopt_t end(Ending why, size_t offset);

  std::string_view text;
  Layout layout;
  size_t position = 0;
  size_t stop = 0;
  Ending reason = Ending::Clean;
};

constexpr std::string_view kJsonBlanks = " \n\r\t";

/// The length of the records that are sure to be whole. Text that is malformed
/// counts in full, so that its reader reports it.
size_t measureWholeRecords(std::string_view text, bool isArray);

} // namespace plait::formats
