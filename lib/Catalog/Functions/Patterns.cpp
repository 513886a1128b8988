#include "Families.h"
#include "Search.h"
#include "Utf8.h"

namespace plait::functions {
namespace {

bool startsWith(Text text, Text prefix) { return text.starts_with(prefix); }
bool endsWith(Text text, Text suffix) { return text.ends_with(suffix); }
bool contains(Text text, Text part) {
  return findBytes(text, part) != Text::npos;
}

enum class Case : uint8_t { Matters, Ignored };

template <Case Rule>
bool sameCharacter(Text a, Text b) {
  if constexpr (Rule == Case::Ignored)
    return toLower(codePointOf(a)) == toLower(codePointOf(b));
  else
    return a.front() == b.front() && a.substr(1) == b.substr(1);
}

/// Skips the part of `text` at which `pattern` plainly cannot start.
Text skipToCandidate(Text text, Text pattern, Text escape) {
  const Text literal = pattern.substr(
      0, std::ranges::find_if(pattern, [&](char byte) {
           return byte == '%' || byte == '_' || escape.starts_with(byte);
         }) - pattern.begin());
  return text.substr(std::min(findBytes(text, literal), text.size()));
}

/// After a mismatch only the latest `%` is given another character, since it
/// can take whatever an earlier one could. That bounds the time by the product
/// of the lengths.
template <Case Rule>
Fallible<bool> likeWithEscape(KernelContext &context, Text text, Text pattern,
                              Text escape) {
  if (countCharacters(escape) > 1)
    return fail(context, {"the escape of LIKE must be one character or none, "
                          "not ",
                          quote(escape)});
  std::optional<Text> afterPercent;
  Text retryText;
  while (!text.empty()) {
    if (!pattern.empty()) {
      Text wanted = takeCharacter(pattern);
      const bool escaped =
          !escape.empty() && sameCharacter<Case::Matters>(wanted, escape);
      if (escaped) {
        if (pattern.empty())
          return fail(
              context,
              {"a LIKE pattern must not end with its escape character"});
        wanted = takeCharacter(pattern);
      } else if (wanted == "%") {
        if (pattern.empty())
          return true;
        afterPercent = pattern;
        retryText = text;
        continue;
      }
      const Text found = takeCharacter(text);
      if ((!escaped && wanted == "_") || sameCharacter<Rule>(wanted, found))
        continue;
    }
    if (!afterPercent)
      return false;
    takeCharacter(retryText);
    if constexpr (Rule == Case::Matters)
      retryText = skipToCandidate(retryText, *afterPercent, escape);
    text = retryText;
    pattern = *afterPercent;
  }
  return pattern.empty() ||
         (escape != "%" && pattern.find_first_not_of('%') == Text::npos);
}

template <Case Rule>
Fallible<bool> like(KernelContext &context, Text text, Text pattern) {
  return likeWithEscape<Rule>(context, text, pattern, "\\");
}

/// LIKE with a valid pattern, behind a quick test that `screen`, in which only
/// `%` is special, lets all of its matches pass. Where case is ignored, the
/// screen is in lower case.
template <Case Rule>
bool likeScreened(KernelContext &context, Text text, Text screen,
                  Text pattern) {
  char lowered[1024];
  if (Rule == Case::Matters) {
    if (!matchSegments(text, screen))
      return false;
  } else if (text.size() <= sizeof lowered && isAllAscii(text)) {
    flipAsciiCase<'A'>(text, lowered);
    if (!matchSegments({lowered, text.size()}, screen))
      return false;
    if (pattern.find('_') == Text::npos)
      return true;
  }
  return like<Rule>(context, text, pattern).value.value_or(false);
}

constexpr Entry kEntries[] = {
    {.name = "like",
     .kernels = {kernel<&like<Case::Matters>>(),
                 kernel<&likeWithEscape<Case::Matters>>()},
     .doc =
         "Whether the whole text fits a pattern in which `%` is any text "
         "and `_` any one character. The escape is a backslash unless given.",
     .example = {"'50%' LIKE '_0!%' ESCAPE '!'", "true"}},
    {.name = "ilike",
     .kernels = {kernel<&like<Case::Ignored>>(),
                 kernel<&likeWithEscape<Case::Ignored>>()},
     .doc = "As LIKE, without regard to case.",
     .example = {"'Élan' ILIKE 'é%N'", "true"}},
    {.name = "like_segments", .kernels = {kernel<&matchSegments>()}},
    {.name = "like_screened",
     .kernels = {kernel<&likeScreened<Case::Matters>>()}},
    {.name = "ilike_screened",
     .kernels = {kernel<&likeScreened<Case::Ignored>>()}},
    {.name = "starts_with",
     .aliases = {"prefix"},
     .kernels = {kernel<&startsWith>()},
     .doc = "Whether the first text begins with the second.",
     .example = {"starts_with('plait', 'pl')", "true"}},
    {.name = "ends_with",
     .aliases = {"suffix"},
     .kernels = {kernel<&endsWith>()},
     .doc = "Whether the first text ends with the second.",
     .example = {"ends_with('plait', 'pl')", "false"}},
    {.name = "contains",
     .kernels = {kernel<&contains>()},
     .doc = "Whether the second text occurs in the first.",
     .example = {"contains('plait', 'ai')", "true"}},
};

} // namespace

std::span<const Entry> patterns() { return kEntries; }

} // namespace plait::functions
