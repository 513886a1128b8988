#include "Samples.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <re2/re2.h>

#include <sys/mman.h>
#include <unistd.h>

namespace plait {
namespace {

bool holds(std::string_view name, std::string_view text,
           std::string_view pattern) {
  const LogicalType parameters[] = {TypeId::Text, TypeId::Text};
  const Datum arguments[] = {Datum::of(StringView(text)),
                             Datum::of(StringView(pattern))};
  ConstantContext context;
  Datum result;
  EXPECT_EQ(findFunction(name, parameters)->kernel(context, arguments, result),
            KernelStatus::Done)
      << context.error();
  return result.as<bool>();
}

std::string regexFor(std::string_view pattern) {
  std::string regex;
  for (size_t i = 0; i < pattern.size(); ++i)
    if (pattern[i] == '%' || pattern[i] == '_')
      regex += pattern[i] == '%' ? ".*" : ".";
    else
      regex += pattern[pattern[i] == '\\' ? ++i : i];
  return regex;
}

TEST(Like, AgreesWithARegularExpression) {
  Samples samples;
  for (int i = 0; i < 5000; ++i) {
    const std::string text = samples.text({"a", "é", "É", "%", "_"}, 5);
    const std::string pattern =
        samples.text({"a", "A", "é", "%", "%", "_", "\\%", "\\_"}, 5);
    ASSERT_EQ(holds("like", text, pattern),
              RE2::FullMatch(text, regexFor(pattern)))
        << text << " LIKE " << pattern;
    ASSERT_EQ(holds("ilike", text, pattern),
              RE2::FullMatch(text, "(?i)" + regexFor(pattern)))
        << text << " ILIKE " << pattern;
  }
}

TEST(Like, DoesNotBacktrackExponentially) {
  std::string pattern;
  for (int i = 0; i < 100; ++i)
    pattern += "%a_";
  EXPECT_FALSE(holds("like", std::string(10'000, 'a'), pattern + "b"));
}

TEST(Regex, OutlivesItsCache) {
  for (int i = 0; i < 300; ++i) {
    const std::string pattern = "^" + std::to_string(i % 100) + "$";
    ASSERT_TRUE(holds("~", std::to_string(i % 100), pattern));
    ASSERT_FALSE(holds("~", "x", pattern));
  }
}

/// Runs with each instruction set that this processor has.
class Search : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(, Search,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto &target) {
                           return hwy::TargetName(target.param);
                         });

TEST_P(Search, SegmentsAgreeWithLike) {
  Samples samples;
  for (int i = 0; i < 5000; ++i) {
    const std::string text =
        samples.text({"a", "b", "é", "xxxxxxxxxxxxxxxxxxx"}, 14);
    const std::string pattern = samples.text({"a", "b", "é", "x", "%", "%"}, 7);
    ASSERT_EQ(holds("like_segments", text, pattern),
              holds("like", text, pattern))
        << text << " LIKE " << pattern;
  }
}

TEST_P(Search, FindsEveryNeedleWithoutLeavingTheText) {
  const auto page = static_cast<size_t>(getpagesize());
  auto *pages = static_cast<char *>(
      mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  char *const readable = pages + page;
  ASSERT_EQ(mprotect(readable, page, PROT_READ | PROT_WRITE), 0);
  Samples samples;
  std::generate_n(readable, page,
                  [&] { return samples.oneOf({'a', 'b', '\0'}); });

  for (int i = 0; i < 10'000; ++i) {
    const size_t size = samples.below(200);
    const std::string_view text(readable + (i % 2 ? page - size : 0), size);
    std::string needle(text.substr(samples.below(size + 1), samples.below(90)));
    if (!needle.empty() && i % 3 == 0)
      needle[samples.below(needle.size())] = 'b';
    ASSERT_EQ(holds("contains", text, needle),
              text.find(needle) != std::string_view::npos)
        << i;
  }
  munmap(pages, 3 * page);
}

} // namespace
} // namespace plait
