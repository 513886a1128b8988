#include "Families.h"
#include "Search.h"
#include "TextBuilder.h"
#include "Utf8.h"

#include <cstdlib>
#include <memory>
#include <numeric>

namespace plait::functions {
namespace {

constexpr IntegerRange kLengths = {0, UINT32_MAX};

int64_t bytesOfText(Text text) { return std::ssize(text); }
int64_t bytesOfBlob(Blob blob) { return std::ssize(blob.bytes); }
int64_t bitsOfText(Text text) { return 8 * bytesOfText(text); }
int64_t bitsOfBlob(Blob blob) { return 8 * bytesOfBlob(blob); }

int32_t toUpper(int32_t codePoint) {
  if (codePoint < 0x80)
    return codePoint >= 'a' && codePoint <= 'z' ? codePoint - 'a' + 'A'
                                                : codePoint;
  // utf8proc makes this the capital sharp s; Unicode and PostgreSQL do not.
  return codePoint == U'ß' ? codePoint : utf8proc_toupper(codePoint);
}

/// `First` is the first ASCII letter that `Map` changes.
template <int32_t (*Map)(int32_t), char First>
Built<Text> changeCase(KernelContext &context, Text text) {
  TextBuilder out(context);
  if (!isAllAscii(text)) {
    while (!text.empty())
      out.appendCodePoint(Map(codePointOf(takeCharacter(text))));
  } else if (char *room = out.extend(text.size())) {
    flipAsciiCase<First>(text, room);
  }
  return out.finish();
}

Built<Text> initcap(KernelContext &context, Text text) {
  TextBuilder out(context);
  for (bool inWord = false; !text.empty();) {
    const int32_t codePoint = codePointOf(takeCharacter(text));
    out.appendCodePoint(inWord ? toLower(codePoint) : toUpper(codePoint));
    // Unicode lists letters, marks and digits first.
    const utf8proc_category_t category = utf8proc_category(codePoint);
    inWord =
        category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
  }
  return out.finish();
}

Built<Text> reverse(KernelContext &context, Text text) {
  TextBuilder out(context);
  if (char *room = out.extend(text.size()))
    while (!text.empty()) {
      const Text character = takeCharacter(text);
      std::ranges::copy(character, room + text.size());
    }
  return out.finish();
}

/// One short row can ask for more than any memory, so these count as raising.
Fallible<Built<Text>> repeat(KernelContext &context, Text text, int64_t count) {
  TextBuilder out(context);
  out.appendRepeated(text, std::max<int64_t>(count, 0));
  return out.finish();
}

enum class Side : uint8_t { Left, Right };

template <Side Where>
Fallible<Built<Text>> pad(KernelContext &context, Text text, int64_t length,
                          Text fill) {
  length = std::max<int64_t>(length, 0);
  text = firstCharacters(text, length);
  const int64_t missing = length - countCharacters(text);
  const int64_t fillLength = std::max<int64_t>(countCharacters(fill), 1);
  TextBuilder out(context);
  out.append(Where == Side::Right ? text : "");
  out.appendRepeated(fill, missing / fillLength);
  out.append(firstCharacters(fill, missing % fillLength));
  out.append(Where == Side::Left ? text : "");
  return out.finish();
}

template <Side Where>
auto padWithSpaces(KernelContext &context, Text text, int64_t length) {
  return pad<Where>(context, text, length, " ");
}

Built<Text> replace(KernelContext &context, Text text, Text from, Text to) {
  TextBuilder out(context);
  for (size_t at = 0;
       !from.empty() && (at = findBytes(text, from)) != Text::npos;) {
    out.append(text.substr(0, at));
    out.append(to);
    text.remove_prefix(at + from.size());
  }
  out.append(text);
  return out.finish();
}

Built<Text> translate(KernelContext &context, Text text, Text from, Text to) {
  TextBuilder out(context);
  while (!text.empty()) {
    Text character = takeCharacter(text);
    if (const size_t at = from.find(character); at != Text::npos)
      character = firstCharacters(
          dropCharacters(to, countCharacters(from.substr(0, at))), 1);
    out.append(character);
  }
  return out.finish();
}

int32_t firstCodePoint(Text text) {
  return text.empty() ? 0 : codePointOf(text);
}

Fallible<Built<Text>> character(KernelContext &context, int64_t codePoint) {
  if (codePoint <= 0 || codePoint > INT32_MAX ||
      !utf8proc_codepoint_valid(static_cast<int32_t>(codePoint)))
    return fail(context, {std::to_string(codePoint),
                          " is not the code point of a character"});
  TextBuilder out(context);
  out.appendCodePoint(static_cast<int32_t>(codePoint));
  return out.finish();
}

template <int Options>
Fallible<Built<Text>> normalize(KernelContext &context, Text text) {
  if (std::ranges::all_of(text, isAscii))
    return Built<Text>{StringView(text)};
  uint8_t *bytes = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      reinterpret_cast<const uint8_t *>(text.data()), std::ssize(text), &bytes,
      static_cast<utf8proc_option_t>(Options | UTF8PROC_COMPOSE |
                                     UTF8PROC_STABLE));
  const std::unique_ptr<uint8_t, void (*)(void *)> owner(bytes, std::free);
  if (size < 0)
    return fail(context, {utf8proc_errmsg(size)});
  return join(context, {Text(reinterpret_cast<const char *>(bytes), size)});
}

Built<Text> quoteLiteral(KernelContext &context, Text text) {
  TextBuilder out(context);
  out.append('\'');
  for (const char byte : text)
    out.appendRepeated({&byte, 1}, byte == '\'' ? 2 : 1);
  out.append('\'');
  return out.finish();
}

Fallible<int64_t> levenshtein(KernelContext &context, Text a, Text b) {
  // The time is the product of the lengths.
  constexpr int64_t kLongest = 10'000;
  if (countCharacters(a) > kLongest || countCharacters(b) > kLongest)
    return fail(context, {"levenshtein takes at most 10000 characters"});
  std::vector<int32_t> wanted;
  while (!b.empty())
    wanted.push_back(codePointOf(takeCharacter(b)));
  std::vector<int32_t> costs(wanted.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  while (!a.empty()) {
    const int32_t found = codePointOf(takeCharacter(a));
    int32_t diagonal = costs[0]++;
    for (size_t i = 0; i < wanted.size(); ++i) {
      const int32_t replacing = diagonal + (found == wanted[i] ? 0 : 1);
      diagonal = costs[i + 1];
      costs[i + 1] = std::min({replacing, diagonal + 1, costs[i] + 1});
    }
  }
  return costs.back();
}

Fallible<int64_t> hamming(KernelContext &context, Text a, Text b) {
  int64_t count = 0;
  while (!a.empty() && !b.empty())
    count += takeCharacter(a) == takeCharacter(b) ? 0 : 1;
  if (!a.empty() || !b.empty())
    return fail(context, {"hamming needs two texts of one length"});
  return count;
}

constexpr Entry kEntries[] = {
    {.name = "length",
     .aliases = {"char_length", "character_length", "len"},
     .kernels = {kernel<&countCharacters>(), kernel<&bytesOfBlob>()},
     .range = kLengths,
     .doc = "The characters in a text, or the bytes in a blob.",
     .example = {"length('naïve')", "5"}},
    {.name = "octet_length",
     .aliases = {"strlen"},
     .kernels = {kernel<&bytesOfText>(), kernel<&bytesOfBlob>()},
     .range = kLengths,
     .doc = "The length in bytes.",
     .example = {"octet_length('naïve')", "6"}},
    {.name = "bit_length",
     .kernels = {kernel<&bitsOfText>(), kernel<&bitsOfBlob>()},
     .range = IntegerRange{0, 8 * kLengths.max},
     .doc = "The length in bits.",
     .example = {"bit_length('naïve')", "48"}},
    {.name = "lower",
     .aliases = {"lcase"},
     .kernels = {kernel<&changeCase<toLower, 'A'>>()},
     .doc = "In lower case, character by character.",
     .example = {"lower('ÉLAN')", "élan"}},
    {.name = "upper",
     .aliases = {"ucase"},
     .kernels = {kernel<&changeCase<toUpper, 'a'>>()},
     .doc = "In upper case, character by character.",
     .example = {"upper('élan')", "ÉLAN"}},
    {.name = "initcap",
     .kernels = {kernel<&initcap>()},
     .doc = "Starts each word in upper case, and goes on in lower.",
     .example = {"initcap('saint-éTIENNE')", "Saint-Étienne"}},
    {.name = "reverse",
     .kernels = {kernel<&reverse>()},
     .doc = "The characters in reverse order.",
     .example = {"reverse('naïve')", "evïan"}},
    {.name = "repeat",
     .kernels = {kernel<&repeat>()},
     .doc = "Joins n copies of a text; empty when n < 1.",
     .example = {"repeat('ab', 2)", "abab"}},
    {.name = "lpad",
     .kernels = {kernel<&padWithSpaces<Side::Left>>(),
                 kernel<&pad<Side::Left>>()},
     .doc = "Fills up to a length on the left, with spaces or the given text. "
            "A longer text is cut.",
     .example = {"lpad('7', 3, '0')", "007"}},
    {.name = "rpad",
     .kernels = {kernel<&padWithSpaces<Side::Right>>(),
                 kernel<&pad<Side::Right>>()},
     .doc = "As `lpad`, on the right.",
     .example = {"rpad('a', 4, '.-')", "a.-."}},
    {.name = "replace",
     .kernels = {kernel<&replace>()},
     .doc = "Replaces each occurrence of the second text by the third.",
     .example = {"replace('a-b-c', '-', '::')", "a::b::c"}},
    {.name = "translate",
     .kernels = {kernel<&translate>()},
     .doc = "Replaces each character of the second text by the one at its "
            "position in the third, or drops it if there is none.",
     .example = {"translate('1.234,5', ',.', '.')", "1234.5"}},
    {.name = "ascii",
     .aliases = {"unicode", "ord"},
     .kernels = {kernel<&firstCodePoint>()},
     .range = IntegerRange{0, 0x10FFFF},
     .doc = "The first character's code point; 0 for an empty text.",
     .example = {"ascii('é')", "233"}},
    {.name = "chr",
     .kernels = {kernel<&character>()},
     .doc = "The character with a code point.",
     .example = {"chr(233)", "é"}},
    {.name = "normalize",
     .aliases = {"nfc_normalize"},
     .kernels = {kernel<&normalize<0>>()},
     .doc = "In Unicode's composed form, NFC.",
     .example = {"length(normalize('e' || chr(769)))", "1"}},
    {.name = "strip_accents",
     .kernels = {kernel<&normalize<UTF8PROC_STRIPMARK>>()},
     .doc = "Without accents and other combining marks.",
     .example = {"strip_accents('naïveté')", "naivete"}},
    {.name = "quote_literal",
     .kernels = {kernel<&quoteLiteral>()},
     .doc = "The text as a SQL string.",
     .example = {"quote_literal('it''s')", "'it''s'"}},
    {.name = "levenshtein",
     .kernels = {kernel<&levenshtein>()},
     .range = kLengths,
     .doc = "The fewest insertions, deletions and replacements between two "
            "texts of at most 10,000 characters.",
     .example = {"levenshtein('plait', 'plate')", "2"}},
    {.name = "hamming",
     .kernels = {kernel<&hamming>()},
     .range = kLengths,
     .doc = "At how many positions two texts of one length differ.",
     .example = {"hamming('plait', 'plant')", "1"}},
};

} // namespace

std::span<const Entry> strings() { return kEntries; }

} // namespace plait::functions
