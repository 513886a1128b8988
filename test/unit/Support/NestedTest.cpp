#include "plait/Support/Nested.h"
#include "plait/Support/Value.h"

#include <gtest/gtest.h>

namespace plait {
namespace {

TEST(NestedTypes, AreEqualExactlyIfTheirMembersAre) {
  const auto point = [](const char *name, TypeId type) {
    return LogicalType::list(LogicalType::structOf({{name, type}}));
  };
  EXPECT_EQ(point("x", TypeId::Real), point("x", TypeId::Real));
  EXPECT_NE(point("x", TypeId::Real), point("y", TypeId::Real));
  EXPECT_NE(point("x", TypeId::Real), point("x", TypeId::Double));
  EXPECT_NE(LogicalType::array(TypeId::Real, 2),
            LogicalType::array(TypeId::Real, 3));
}

TEST(NestedTypes, CannotDoubleTheirSizeWithoutEnd) {
  LogicalType type = TypeId::Integer;
  int depth = 0;
  for (; !type.excess(); ++depth)
    type = LogicalType::structOf({{"a", type}, {"b", type}});
  EXPECT_EQ(depth, 16);
}

TEST(NestedValues, KeepFloatsSideBySide) {
  const float vector[] = {1, 2, 3, 4};
  const LogicalType type = LogicalType::array(TypeId::Real, 4);
  NestedWriter out;
  out.start(type);
  out.addPacked(vector, 3);
  out.add(Datum::of(vector[3]));
  const Nested value(type, Datum::of(StringView(out.finish())));
  ASSERT_EQ(value.size(), 4U);
  float packed[4] = {};
  std::memcpy(packed, value.packed(), sizeof packed);
  EXPECT_TRUE(std::ranges::equal(packed, vector));
}

TEST(NestedValues, HaveTheSameBytesHoweverTheyAreWritten) {
  const LogicalType inner = LogicalType::list(TypeId::Text);
  const auto addItems = [](NestedWriter &out) {
    out.add(std::nullopt);
    out.addText("too long to be inline");
  };
  NestedWriter out;
  out.start(inner);
  addItems(out);
  const std::string whole(out.finish());

  const LogicalType outer = LogicalType::list(inner);
  out.start(outer);
  out.add(std::nullopt);
  out.open();
  addItems(out);
  out.close();
  const Datum both = Datum::of(StringView(out.finish()));
  EXPECT_EQ(Nested(outer, both)[1].value_or(Datum()).text(), whole);
  EXPECT_EQ(Value(outer, both).str(), "[NULL, [NULL, too long to be inline]]");
}

} // namespace
} // namespace plait
