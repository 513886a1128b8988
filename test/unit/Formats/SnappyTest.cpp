#include "../../../lib/Formats/Parquet/Snappy.h"
#include "plait/Support/Error.h"

#include <arrow/util/compression.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <optional>
#include <random>

namespace plait::test {
namespace {

using Bytes = std::vector<uint8_t>;
namespace snappy = formats::snappy;

/// Literals and repeats of every length and distance that the format tells
/// apart.
Bytes randomText(std::mt19937 &random) {
  const auto below = [&](size_t limit) { return random() % limit; };
  const size_t size = below(size_t{1} << below(18));
  const size_t longest = size_t{2} << below(8);
  const size_t farthest = size_t{2} << below(16);
  Bytes text;
  while (text.size() < size) {
    const size_t back = 1 + below(farthest);
    const bool repeats = back <= text.size() && below(3) > 0;
    for (size_t left = 1 + below(longest); left > 0; --left)
      text.push_back(repeats ? text[text.size() - back] : random());
  }
  return text;
}

arrow::util::Codec &library() {
  static const auto codec =
      arrow::util::Codec::Create(arrow::Compression::SNAPPY).ValueOrDie();
  return *codec;
}

Bytes compress(const Bytes &text) {
  Bytes packed(library().MaxCompressedLen(std::ssize(text), text.data()));
  packed.resize(library()
                    .Compress(std::ssize(text), text.data(), std::ssize(packed),
                              packed.data())
                    .ValueOrDie());
  packed.shrink_to_fit();
  return packed;
}

std::optional<Bytes> byPlait(const Bytes &packed) try {
  const size_t size = snappy::decompressedSize(packed);
  Bytes text(size + snappy::kSlack);
  snappy::decompress(packed, text.data());
  text.resize(size);
  return text;
} catch (const Error &) {
  return std::nullopt;
}

std::optional<Bytes> byLibrary(const Bytes &packed) {
  Bytes text(packed.size() * 22 + 64);
  const arrow::Result<int64_t> size = library().Decompress(
      std::ssize(packed), packed.data(), std::ssize(text), text.data());
  if (!size.ok())
    return std::nullopt;
  text.resize(*size);
  return text;
}

TEST(Snappy, AgreesWithTheLibraryOnSoundAndDamagedData) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < 600; ++round) {
      SCOPED_TRACE(testing::Message() << hwy::TargetName(target) << round);
      const Bytes text = randomText(random);
      Bytes packed = compress(text);
      ASSERT_EQ(byPlait(packed), text);
      for (int damage = 0; damage < 3; ++damage) {
        packed[random() % packed.size()] = random();
        ASSERT_EQ(byPlait(packed), byLibrary(packed));
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Snappy, ReadsCopiesWithFourByteDistances) {
  Bytes packed{0xa2, 0x01, 1 << 2, 'a', 'b'};
  for (int i = 0; i < 40; ++i)
    packed.insert(packed.end(), {3 << 2 | 3, 2, 0, 0, 0});
  ASSERT_TRUE(byLibrary(packed));
  EXPECT_EQ(byPlait(packed), byLibrary(packed));
}

} // namespace
} // namespace plait::test
