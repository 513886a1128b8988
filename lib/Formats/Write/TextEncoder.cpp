#include "TextEncoder.h"

#include "ArrowStatus.h"
#include "FormatNames.h"
#include "InOrder.h"
#include "plait/Support/Spelling.h"

#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

namespace plait::formats {
namespace {

/// Spells pieces of the rows side by side. Each is compressed on its own, since
/// both gzip and Zstandard allow a file to be several streams in a row.
class TextEncoder final : public Encoder {
public:
  TextEncoder(const TextSyntax &syntax, arrow::Compression::type compression,
              Output output)
      : syntax(syntax), compression(compression), output(std::move(output)) {
    put(compress(syntax.prologue));
  }

  void write(const Writer::Chunks &chunks) override {
    std::vector<Piece> pieces;
    for (const auto &chunk : chunks)
      for (size_t first = 0; first < chunk->size(); first += kPieceRows)
        pieces.push_back({chunk.get(), first,
                          std::min(kPieceRows, chunk->size() - first),
                          std::exchange(isAtStart, false)});
    makeInOrder(
        pieces.size(), [&](size_t i) { return compress(spellRows(pieces[i])); },
        [&](const std::string &bytes) { put(bytes); });
  }

  void finish() override {
    if (!syntax.epilogue.empty())
      put(compress(syntax.epilogue));
  }

private:
  static constexpr size_t kPieceRows = 4096;

  struct Piece {
    const storage::Chunk *chunk = nullptr;
    size_t first = 0;
    size_t rows = 0;
    bool isFirst = false;
  };

  std::string spellRows(const Piece &piece) const {
    std::vector<std::pair<PhysicalType, Vector>> vectors;
    vectors.reserve(syntax.columns.size());
    for (size_t i = 0; i < syntax.columns.size(); ++i)
      vectors.emplace_back(piece.chunk->format(i).type,
                           piece.chunk->vector(i, piece.first));
    std::string out;
    for (size_t row = 0; row < piece.rows; ++row) {
      if (row > 0 || !piece.isFirst)
        out += syntax.betweenRows;
      for (size_t i = 0; const auto &[physical, vector] : vectors) {
        const TextSyntax::Column &column = syntax.columns[i++];
        out += column.before;
        if (vector.nulls && vector.nulls[row])
          out += syntax.null;
        else if (column.spell)
          column.spell(Datum::load(physical, vector.values, row), out);
        else
          spellPlainly(column.type, Datum::load(physical, vector.values, row),
                       out);
      }
      out += syntax.afterRow;
    }
    return out;
  }

  std::string compress(std::string text) const {
    if (compression == arrow::Compression::UNCOMPRESSED)
      return text;
    constexpr int kGzipLevel = 4;
    const auto codec = orThrow(arrow::util::Codec::Create(
        compression, compression == arrow::Compression::GZIP
                         ? kGzipLevel
                         : arrow::util::kUseDefaultCompressionLevel));
    const auto *bytes = reinterpret_cast<const uint8_t *>(text.data());
    std::string packed(codec->MaxCompressedLen(std::ssize(text), bytes), '\0');
    packed.resize(
        orThrow(codec->Compress(std::ssize(text), bytes, std::ssize(packed),
                                reinterpret_cast<uint8_t *>(packed.data()))));
    return packed;
  }

  void put(std::string_view bytes) { orThrow(output->Write(bytes)); }

  const TextSyntax &syntax;
  arrow::Compression::type compression;
  Output output;
  bool isAtStart = true;
};

} // namespace

void spellPlainly(LogicalType type, const Datum &value, std::string &out) {
  const size_t start = out.size();
  spell(type, value, out);
  if (type.isFloat() &&
      out.find_first_not_of("-0123456789", start) == std::string::npos)
    out += ".0";
}

OutputFormat textOutput(const OutputRequest &request, std::string extension,
                        TextSyntax syntax) {
  std::string name = request.options
                         .choice({"compression"}, {"auto", "gzip", "zstd",
                                                   "none", "uncompressed"})
                         .value_or("auto");
  if (name == "auto")
    name = compressionOfPath(request.path);
  arrow::Compression::type compression = arrow::Compression::UNCOMPRESSED;
  if (name == "gzip" || name == "zstd") {
    compression = orThrow(arrow::util::Codec::GetCompressionType(name));
    extension += name == "gzip" ? ".gz" : ".zst";
  }
  return {.extension = std::move(extension),
          .open = [syntax = std::move(syntax), compression](Output output) {
            return std::make_unique<TextEncoder>(syntax, compression,
                                                 std::move(output));
          }};
}

} // namespace plait::formats
