#pragma once

#include "Text/GrowingArray.h"

#include <optional>

namespace plait::formats {

struct CsvDialect {
  char delimiter = ',';
  /// 0 for none. It counts only at the start of a field.
  char quote = '"';
  /// What stands before a quote within quotes.
  char escape = '"';
  /// Whether spaces after a delimiter are there only for the eye.
  bool isPadded = false;
};

/// Where the fields and lines of some CSV text end. A line ends at `\n`, `\r\n`
/// or `\r` outside quotes.
struct CsvTokens {
  struct Fault {
    size_t offset = 0;
    std::string_view cause;
  };

  explicit CsvTokens(MemoryAccount &memory)
      : fieldEnds(memory), lineEnds(memory) {}

  /// Reads up to 64 bytes past `text`, which starts a line.
  void split(std::string_view text, const CsvDialect &dialect);

  /// The offset of the delimiter or line break after each field.
  GrowingArray<uint32_t> fieldEnds;
  /// For each line, the count of fields up to its end.
  GrowingArray<uint32_t> lineEnds;
  bool isAscii = true;
  /// The first misuse of quotes.
  std::optional<Fault> fault;
};

/// The length of the lines that are sure to be complete, whatever follows.
size_t measureWholeLines(std::string_view text, const CsvDialect &dialect);

} // namespace plait::formats
