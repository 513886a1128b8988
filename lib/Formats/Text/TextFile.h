#pragma once

#include "GrowingArray.h"
#include "InputFile.h"

namespace plait::formats {

/// The most bytes that one row of a text file may have.
constexpr size_t kLongestRecord = size_t{256} << 20;

/// A file's text: decompressed, and turned into UTF-8. Offsets count in that.
struct TextFile {
  InputFile input;
  /// As iconv names it; empty for UTF-8.
  std::string encoding;
  /// Where the rows begin.
  uint64_t start = 0;

  /// Throws `Error`, naming the line of `offset`.
  [[noreturn]] void failAt(uint64_t offset, std::string_view cause,
                           std::string_view column = {}) const;
  /// Throws `Error` unless `text`, which lies at `offset`, is UTF-8.
  void checkEncoding(std::string_view text, uint64_t offset) const;
};

/// Reads a `TextFile` from its first byte. Methods throw `Error`.
class TextStream {
public:
  explicit TextStream(const TextFile &file);
  ~TextStream();

  /// Gives fewer than `size` bytes only at the end.
  size_t read(char *out, size_t size);
  void skip(uint64_t size);

  /// Whether the text is the file's own bytes.
  bool isPlain() const;
  /// Only for a plain file. Thread-safe.
  size_t readAt(uint64_t offset, char *out, size_t size) const;

  /// An estimate of the text's length, from what has been read.
  double estimateSize() const;

private:
  struct State;
  std::unique_ptr<State> state;
};

/// The start of a file, from which its layout and types are guessed.
class TextHead {
public:
  TextHead(const TextFile &file, MemoryAccount &memory);

  /// Doubles the text. Gives false if there is no more, or it is past the limit
  /// of a row.
  bool grow();

  /// Without a byte-order mark. A whole file's ends in a line break.
  std::string_view text() const { return viewOf(bytes).substr(mark); }
  uint64_t offsetOf(const char *place) const { return place - bytes.data(); }
  bool isWholeFile() const { return ended; }
  /// The rows of the file, if `size` bytes hold `rows`.
  double extrapolate(size_t rows, size_t size) const;

private:
  TextStream stream;
  Bytes bytes;
  size_t mark = 0;
  bool ended = false;
};

/// Adds a line break unless the text ends in one.
void endLastLine(Bytes &text);

} // namespace plait::formats
