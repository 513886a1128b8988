#pragma once

#include "plait/Plait.h"

namespace plait::shell {

/// Text on its way to a reader, handed on in large pieces.
class Output {
public:
  using Sink = std::function<void(std::string_view)>;
  explicit Output(Sink sink) : sink(std::move(sink)) {}

  /// What the sink has not seen yet. Writers append to it.
  std::string text;

  void endLine() {
    text += '\n';
    if (text.size() >= kPieceSize)
      flush();
  }
  void flush() {
    sink(text);
    text.clear();
  }

private:
  static constexpr size_t kPieceSize = 1 << 16;
  Sink sink;
};

/// What a reader is looking at. The defaults describe a file.
struct Screen {
  bool isTerminal = false;
  bool colour = false;
  size_t columns = SIZE_MAX;
  /// The most rows that a box shows.
  size_t rows = SIZE_MAX;
};

/// Prints the rows of one statement in one format.
class Writer {
public:
  virtual ~Writer() = default;
  virtual void write(const Result &rows) = 0;
  /// Called once, after the last rows.
  virtual void finish() {}
};

struct WriterContext {
  const std::vector<ColumnInfo> &columns;
  Output &out;
  Screen screen;
};

std::unique_ptr<Writer> makeBoxWriter(const WriterContext &context);
/// A box, with a bar beside each row for its last number.
std::unique_ptr<Writer> makeBarWriter(const WriterContext &context);
std::unique_ptr<Writer> makeCsvWriter(const WriterContext &context);
std::unique_ptr<Writer> makeJsonWriter(const WriterContext &context);
std::unique_ptr<Writer> makeJsonLinesWriter(const WriterContext &context);
std::unique_ptr<Writer> makeMarkdownWriter(const WriterContext &context);
/// Each value of the first column as a line, with no header.
std::unique_ptr<Writer> makePlainWriter(const WriterContext &context);

/// The columns' names, later repeats made distinct as `x_1`, `x_2`.
std::vector<std::string> distinctNames(const std::vector<ColumnInfo> &columns);

} // namespace plait::shell
