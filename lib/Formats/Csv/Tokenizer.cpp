#include "Csv/Tokenizer.h"

#include "plait/Storage/SimdTargets.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Csv/Tokenizer.cpp"
#include <hwy/foreach_target.h>

#include "Text/ByteMasks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace plait::formats::HWY_NAMESPACE {
namespace {

/// Finds what lies outside quotes, for 64 bytes at a time, a bit for each.
class WordScanner {
public:
  WordScanner(std::string_view text, const CsvDialect &dialect)
      : text(text), dialect(dialect) {}

  /// Words must be scanned in order.
  HWY_INLINE void scan(size_t offset) {
    const size_t left = text.size() - offset;
    const uint64_t present = left < 64 ? (uint64_t{1} << left) - 1 : ~0ULL;
    const auto find = [&](char byte) HWY_ATTR {
      return findByte(text.data() + offset, left, byte);
    };
    const uint64_t returns = find('\r');
    breaks = returns | find('\n');
    separators = breaks | find(dialect.delimiter);
    const uint64_t quotes = dialect.quote ? find(dialect.quote) : 0;
    if ((quotes | inside | afterClosing) != 0)
      separators &= ~findQuoted(offset, quotes, present);
    breaks &= separators;
    secondOfPair = breaks & ~returns & (returns << 1 | afterReturn);
    afterReturn = returns >> 63;
    afterSeparator = separators >> 63;
  }

  HWY_INLINE bool isAscii(size_t offset) const {
    return matchBytes(text.data() + offset, [](auto d, auto bytes) HWY_ATTR {
             return hn::Lt(bytes, hn::Zero(d));
           }) == 0;
  }

  void finish() {
    if (inside && !fault)
      fault = {lastOpening, "a quote is never closed"};
  }

  uint64_t separators = 0;
  uint64_t breaks = 0;
  /// The `\n` of each `\r\n`.
  uint64_t secondOfPair = 0;
  std::optional<CsvTokens::Fault> fault;

private:
  /// Takes every quote to open or close, and then drops, one by one, those that
  /// would open in the middle of a field.
  HWY_INLINE uint64_t findQuoted(size_t offset, uint64_t quotes,
                                 uint64_t present) {
    if (dialect.escape != dialect.quote)
      quotes = dropEscaped(text, offset, quotes, dialect.escape);
    const uint64_t starts = separators << 1 | afterSeparator;
    uint64_t quoted = prefixParity(quotes) ^ inside;
    const auto closed = [&] { return (quotes & ~quoted) << 1 | afterClosing; };
    uint64_t judged = 0;
    while (const uint64_t odd =
               quotes & quoted & ~(starts | closed() | judged)) {
      const uint64_t first = odd & -odd;
      judged |= first;
      if (!followsPadding(offset + std::countr_zero(first))) {
        quotes ^= first;
        quoted ^= -first;
      }
    }
    for (uint64_t odd = closed() & ~(separators | quotes) & present; odd != 0;
         odd &= odd - 1)
      checkAfterQuote(offset + std::countr_zero(odd));
    if (const uint64_t opening = quotes & quoted & ~closed())
      lastOpening = offset + 63 - std::countl_zero(opening);
    afterClosing = (quotes & ~quoted) >> 63;
    inside = -(quoted >> 63);
    return quoted;
  }

  bool isSeparator(size_t offset) const {
    return offset >= text.size() || text[offset] == dialect.delimiter ||
           text[offset] == '\n' || text[offset] == '\r';
  }

  bool followsPadding(size_t offset) const {
    return dialect.isPadded &&
           isSeparator(text.substr(0, offset).find_last_not_of(' '));
  }

  void checkAfterQuote(size_t offset) {
    if (!fault && !isSeparator(text.find_first_not_of(' ', offset)))
      fault = {offset, "text follows a closing quote; if quotes have no "
                       "meaning in this file, say so with quote = ''"};
  }

  std::string_view text;
  CsvDialect dialect;
  /// All ones within quotes.
  uint64_t inside = 0;
  /// Each is 1 if the last byte of the word before was such.
  uint64_t afterSeparator = 1;
  uint64_t afterClosing = 0;
  uint64_t afterReturn = 0;
  size_t lastOpening = 0;
};

/// Writes `entry(bit)` for each set bit. The first `Usual` are written without
/// a test, since a mispredicted branch costs more than the spare entries.
template <int Usual, typename Entry>
HWY_INLINE uint32_t *listBits(uint64_t bits, uint32_t *out,
                              const Entry &entry) {
  uint32_t *end = out + hwy::PopCount(bits);
  do {
    HWY_UNROLL(16)
    for (int i = 0; i < Usual; ++i, bits &= bits - 1)
      out[i] = entry(bits);
    out += Usual;
  } while (bits != 0);
  return end;
}

void split(std::string_view text, const CsvDialect &dialect,
           CsvTokens &tokens) {
  constexpr size_t kStrip = 4096;
  WordScanner word(text, dialect);
  bool isAscii = true;
  for (size_t offset = 0; offset < text.size();) {
    uint32_t *fields = tokens.fieldEnds.room(kStrip + 64);
    uint32_t *lines = tokens.lineEnds.room(kStrip + 64);
    const uint32_t *firstField = tokens.fieldEnds.data();
    for (const size_t end = std::min(offset + kStrip, text.size());
         offset < end; offset += 64) {
      word.scan(offset);
      isAscii &= word.isAscii(offset);
      const uint64_t ends = word.separators & ~word.secondOfPair;
      lines =
          listBits<2>(word.breaks & ends, lines, [&](uint64_t bits) HWY_ATTR {
            return fields - firstField +
                   hwy::PopCount(ends & (bits ^ (bits - 1)));
          });
      fields = listBits<12>(ends, fields, [&](uint64_t bits) HWY_ATTR {
        return offset + std::countr_zero(bits);
      });
    }
    tokens.fieldEnds.endAt(fields);
    tokens.lineEnds.endAt(lines);
  }
  word.finish();
  tokens.isAscii = isAscii;
  tokens.fault = word.fault;
}

size_t measureLines(std::string_view text, const CsvDialect &dialect) {
  WordScanner word(text, dialect);
  size_t length = 0;
  for (size_t offset = 0; offset < text.size(); offset += 64) {
    word.scan(offset);
    length = word.breaks ? offset + 64 - std::countl_zero(word.breaks) : length;
  }
  return length;
}

} // namespace
} // namespace plait::formats::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::formats {

HWY_EXPORT(split);
void CsvTokens::split(std::string_view text, const CsvDialect &dialect) {
  fieldEnds.clear();
  lineEnds.clear();
  HWY_DYNAMIC_DISPATCH(split)(text, dialect, *this);
}

HWY_EXPORT(measureLines);
size_t measureWholeLines(std::string_view text, const CsvDialect &dialect) {
  // Its `\n` may be yet to come.
  if (text.ends_with('\r'))
    text.remove_suffix(1);
  if (!dialect.quote || text.find(dialect.quote) == std::string_view::npos)
    return text.find_last_of("\r\n") + 1;
  return HWY_DYNAMIC_DISPATCH(measureLines)(text, dialect);
}

} // namespace plait::formats
#endif
