#include "plait/Support/Spelling.h"
#include "plait/Support/Calendar.h"
#include "plait/Support/Value.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>

namespace plait {
namespace {

using Readings = std::initializer_list<std::pair<const char *, const char *>>;

/// Each text reads as the value spelled beside it; null where it is refused.
void expectReadings(LogicalType type, Readings readings) {
  for (const auto &[text, expected] : readings) {
    const std::optional<Datum> value = parseDatum(type, text);
    EXPECT_EQ(value ? Value(type, *value).str() : "refused",
              expected ? expected : "refused")
        << type.str() << " '" << text << "'";
  }
}

TEST(Spelling, Booleans) {
  expectReadings(TypeId::Boolean, {{" TRUE ", "true"},
                                   {"y", "true"},
                                   {"on", "true"},
                                   {"of", "false"},
                                   {"0", "false"},
                                   {"o", nullptr},
                                   {"", nullptr},
                                   {"truer", nullptr}});
}

TEST(Spelling, Integers) {
  expectReadings(TypeId::TinyInt, {{"-128", "-128"}, {"128", nullptr}});
  expectReadings(TypeId::BigInt,
                 {{" +007\n", "7"},
                  {"-9223372036854775808", "-9223372036854775808"},
                  {"9223372036854775808", nullptr},
                  {"000000000000000000000000001", "1"},
                  {"30000000000000000000", nullptr},
                  {"1.0", nullptr},
                  {"+-1", nullptr},
                  {"-", nullptr},
                  {"1 2", nullptr}});
}

TEST(Spelling, Decimals) {
  expectReadings(LogicalType::decimal(5, 2), {{"1", "1.00"},
                                              {"-.005", "-0.01"},
                                              {"-0.004", "0.00"},
                                              {"999.994", "999.99"},
                                              {"999.995", nullptr},
                                              {"12.e1", "120.00"},
                                              {"12345E-2", "123.45"},
                                              {"0e2000000000", "0.00"},
                                              {"1e2000000000", nullptr},
                                              {"9e-2000000000", "0.00"},
                                              {".", nullptr},
                                              {"1e", nullptr},
                                              {"NaN", nullptr}});
  expectReadings(LogicalType::decimal(38, 38),
                 {{"-1e-38", "-0.00000000000000000000000000000000000001"},
                  {"1", nullptr}});
}

TEST(Spelling, Floats) {
  expectReadings(TypeId::Double, {{"0.1", "0.1"},
                                  {"1e14", "100000000000000"},
                                  {"1e15", "1e+15"},
                                  {"0.0001", "0.0001"},
                                  {"0.00001", "1e-05"},
                                  {"-0", "-0"},
                                  {"nan", "NaN"},
                                  {"+inf", "Infinity"},
                                  {"-INFINITY", "-Infinity"},
                                  {"5e-324", "5e-324"},
                                  {"1e400", nullptr},
                                  {"1e-400", nullptr},
                                  {"1,5", nullptr}});
  expectReadings(TypeId::Real, {{"0.1", "0.1"},
                                {"999999", "999999"},
                                {"1000000", "1e+06"},
                                {"1e39", nullptr}});
}

TEST(Spelling, Dates) {
  expectReadings(TypeId::Date, {{"2024-2-9", "2024-02-09"},
                                {"20240229", "2024-02-29"},
                                {"2024/02/29", "2024-02-29"},
                                {"2024-02-29T23:00:00-05", "2024-02-29"},
                                {"0001-02-29 bc", "0001-02-29 BC"},
                                {"epoch", "1970-01-01"},
                                {"2023-02-29", nullptr},
                                {"0000-01-01", nullptr},
                                {"2024-13-01", nullptr},
                                {"01/02/2024", nullptr},
                                {"2024-01-011:00", nullptr},
                                {"9999999-01-01", nullptr}});
}

TEST(Spelling, TimesAndTimestamps) {
  expectReadings(TypeId::Time, {{"4:05 pm", "16:05:00"},
                                {"12:00 AM", "00:00:00"},
                                {"24:00", "24:00:00"},
                                {"23:59:59.9999999", "24:00:00"},
                                {"24:00:01", nullptr},
                                {"10:60", nullptr},
                                {"2024-01-01 10:00:00.50", "10:00:00.5"},
                                {"2024-01-01", nullptr}});
  expectReadings(TypeId::Timestamp,
                 {{"1969-12-31T23:59:59.5+02", "1969-12-31 23:59:59.5"},
                  {"2016-12-31 23:59:60", "2017-01-01 00:00:00"},
                  {"2024-01-01 10", nullptr},
                  {"300000-01-01", nullptr}});
  expectReadings(TypeId::TimestampTz,
                 {{"2024-01-01T00:00Z", "2024-01-01 00:00:00+00"},
                  {"2024-01-01 00:00+05:45", "2023-12-31 18:15:00+00"},
                  {"0044-03-15 12:00 -0130 BC", "0044-03-15 13:30:00+00 BC"},
                  {"2024-01-01 00:00+16", nullptr},
                  {"2024-01-01 00:00 Europe/Nowhere", nullptr}});
  expectReadings(TypeId::TimestampNs, {{"2024-01-01 00:00:00.123456789",
                                        "2024-01-01 00:00:00.123456789"},
                                       {"2263-01-01", nullptr}});
}

TEST(Spelling, Intervals) {
  expectReadings(
      TypeId::Interval,
      {{"1 year 2 mons 3 days 04:05:06", "1 year 2 mons 3 days 04:05:06"},
       {"90", "00:01:30"},
       {"90 DAY", "90 days"},
       {"0 days", "00:00:00"},
       {"1.5 years", "1 year 6 mons"},
       {"1.75 months", "1 mon 22 days 12:00:00"},
       {"@ 1 week 2h ago", "-7 days -02:00:00"},
       {"-1 mon 1 day -1 s", "-1 mons +1 day -00:00:01"},
       {"1-2 3 4:05", "1 year 2 mons 3 days 04:05:00"},
       {"1:30.5", "00:01:30.5"},
       {"P1Y2M3DT4H5M6.5S", "1 year 2 mons 3 days 04:05:06.5"},
       {"1 day 1 day", nullptr},
       {"1 2", nullptr},
       {"day", nullptr},
       {"", nullptr},
       {"P", nullptr},
       {"2147483648 days", nullptr},
       {"1 fortnight", nullptr}});
}

TEST(Spelling, Strings) {
  EXPECT_EQ(Value(std::string("\0\xff", 2), TypeId::Blob).str(), "\\x00ff");
  EXPECT_EQ(Value(" a\n").str(), " a\n");
}

/// Of every magnitude, the extremes included.
int64_t drawInteger(std::mt19937_64 &random) {
  if (random() % 50 == 0)
    return random() % 2 ? INT64_MAX : INT64_MIN;
  return static_cast<int64_t>(random()) >> random() % 64;
}

template <typename Draw>
void expectRoundTrips(LogicalType type, Draw draw) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5000; ++i) {
    const Datum value = Datum::of(draw(random));
    const std::string text = Value(type, value).str();
    const std::optional<Datum> read = parseDatum(type, text);
    ASSERT_TRUE(read && std::is_eq(compare(type.physical(), *read, value)) &&
                Value(type, *read).str() == text)
        << type.str() << " " << text;
  }
}

TEST(Spelling, RoundTripsEveryValue) {
  for (const TypeId type : {TypeId::BigInt, TypeId::Timestamp,
                            TypeId::TimestampNs, TypeId::TimestampTz})
    expectRoundTrips(type, drawInteger);
  for (const TypeId type : {TypeId::Integer, TypeId::Date})
    expectRoundTrips(type,
                     [](auto &random) { return drawInteger(random) >> 32; });
  expectRoundTrips(TypeId::Time, [](auto &random) {
    return random() % (calendar::kMicrosPerDay + 1);
  });
  expectRoundTrips(TypeId::Double, [](auto &random) {
    return std::bit_cast<double>(random());
  });
  expectRoundTrips(TypeId::Real, [](auto &random) {
    return std::bit_cast<float>(static_cast<uint32_t>(random()));
  });
  expectRoundTrips(TypeId::Interval, [](auto &random) {
    return Interval{static_cast<int32_t>(drawInteger(random) >> 32),
                    static_cast<int32_t>(drawInteger(random) >> 32),
                    drawInteger(random)};
  });
  for (const int scale : {0, 2, 19, 20, 38})
    expectRoundTrips(LogicalType::decimal(38, scale), [](auto &random) {
      return Int128{drawInteger(random)} * drawInteger(random);
    });
}

} // namespace
} // namespace plait
