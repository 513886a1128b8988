#include "plait/Support/Datum.h"
#include "plait/Support/Value.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace plait {
namespace {

TEST(StringView, CopiesShortTextsAndPointsAtLongOnes) {
  const std::string text = "thirteen long";
  EXPECT_EQ(StringView(text).data(), text.data());
  const StringView shorter(std::string_view(text).substr(0, 12));
  EXPECT_NE(shorter.data(), text.data());
  EXPECT_EQ(shorter.view(), "thirteen lon");
}

TEST(StringView, ComparesAsItsBytesDo) {
  std::mt19937 random(1);
  const auto draw = [&] {
    std::string text(10 + random() % 5, 'a');
    text[random() % text.size()] = std::string_view("a\0\xff", 3)[random() % 3];
    return text;
  };
  for (int i = 0; i < 10'000; ++i) {
    const std::string a = draw();
    const std::string b = draw();
    ASSERT_EQ(StringView(a) == StringView(b), a == b);
    ASSERT_EQ(StringView(a) < StringView(b), a < b);
  }
}

TEST(Datum, StoresAndLoadsOneElement) {
  int16_t values[3] = {1, 2, 3};
  Datum::of(-7).store(PhysicalType::Int16, values, 1);
  EXPECT_EQ(Datum::load(PhysicalType::Int16, values, 1).as<int64_t>(), -7);
  EXPECT_EQ(values[0], 1);
  EXPECT_EQ(values[2], 3);

  const float real = 0.1F;
  EXPECT_EQ(Datum::load(PhysicalType::Float32, &real, 0).as<float>(), real);
}

TEST(Datum, OrdersFloatsAsSqlDoes) {
  const auto order = [](double a, double b) {
    return compare(PhysicalType::Float64, Datum::of(a), Datum::of(b));
  };
  EXPECT_TRUE(std::is_eq(order(NAN, -NAN)));
  EXPECT_TRUE(std::is_gt(order(-NAN, INFINITY)));
  EXPECT_TRUE(std::is_eq(order(-0.0, 0.0)));
  EXPECT_TRUE(std::is_lt(order(-1, 1)));
}

TEST(Datum, OrdersIntervalsByLength) {
  const Datum month = Datum::of(Interval{.months = 1});
  EXPECT_TRUE(std::is_eq(
      compare(PhysicalType::Interval, month, Datum::of(Interval{.days = 30}))));
  EXPECT_TRUE(
      std::is_lt(compare(PhysicalType::Interval, month,
                         Datum::of(Interval{.days = 30, .micros = 1}))));
}

TEST(Value, OwnsItsBytes) {
  std::string text = "longer than twelve bytes";
  const Value value(TypeId::Text, Datum::of(StringView(text)));
  text[0] = '?';
  EXPECT_EQ(value.str(), "longer than twelve bytes");
  EXPECT_EQ(Value::nullOf(TypeId::Date).str(), "NULL");
}

TEST(LogicalType, ChoosesTheNarrowestStorage) {
  EXPECT_EQ(LogicalType::decimal(18, 2).physical(), PhysicalType::Int64);
  EXPECT_EQ(LogicalType::decimal(19, 2).physical(), PhysicalType::Int128);
  EXPECT_EQ((IntegerRange{-128, 127}.narrowestType()), PhysicalType::Int8);
  EXPECT_EQ((IntegerRange{0, 128}.narrowestType()), PhysicalType::Int16);
}

} // namespace
} // namespace plait
