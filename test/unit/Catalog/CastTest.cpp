#include "plait/Catalog/Cast.h"
#include "Samples.h"
#include "plait/Support/Spelling.h"

#include <gtest/gtest.h>

namespace plait {
namespace {

using enum TypeId;

LogicalType decimal(int precision, int scale) {
  return LogicalType::decimal(precision, scale);
}

std::string cast(LogicalType from, std::string_view text, LogicalType to) {
  const Datum value = from.isString() ? Datum::of(StringView(text))
                                      : parseDatum(from, text).value();
  ConstantContext context;
  Datum result;
  const KernelStatus status = castDatum(context, from, to, value, result);
  return outcomeOf(status, to, result, context);
}

TEST(Cast, RoundsDecimalsAwayFromZeroAndFloatsToEven) {
  EXPECT_EQ(cast(decimal(3, 1), "2.5", Integer), "3");
  EXPECT_EQ(cast(decimal(38, 37), "-9.5", Integer), "-10");
  EXPECT_EQ(cast(decimal(4, 3), "-1.005", decimal(3, 2)), "-1.01");
  EXPECT_EQ(cast(Double, "2.5", Integer), "2");
  EXPECT_EQ(cast(Double, "-3.5", Integer), "-4");
}

TEST(Cast, KeepsOnlyTheSureDigitsOfAFloat) {
  EXPECT_EQ(cast(Double, "0.1", decimal(21, 20)), "0.10000000000000000000");
  EXPECT_EQ(cast(Real, "0.1", decimal(11, 10)), "0.1000000000");
  EXPECT_EQ(cast(Double, "1.005", decimal(3, 2)), "1.01");
}

TEST(Cast, GivesTheDoubleNearestToADecimal) {
  Samples samples;
  ConstantContext context;
  for (int i = 0; i < 2000; ++i) {
    const LogicalType type = decimal(38, static_cast<int>(samples.below(39)));
    const Datum value = samples.value(type).datum();
    Datum result;
    ASSERT_EQ(castDatum(context, type, Double, value, result),
              KernelStatus::Done);
    ASSERT_EQ(result.as<double>(), std::stod(Value(type, value).str()));
  }
}

TEST(Cast, ShowsTheValueThatDoesNotFit) {
  EXPECT_EQ(cast(Integer, "128", TinyInt),
            "error: 128 is out of range for TINYINT");
  EXPECT_EQ(cast(decimal(3, 2), "9.95", decimal(2, 1)),
            "error: 9.95 is out of range for DECIMAL(2,1)");
  EXPECT_EQ(cast(Double, "9223372036854775808", BigInt),
            "error: 9.223372036854776e+18 is out of range for BIGINT");
  EXPECT_EQ(cast(Double, "NaN", Integer),
            "error: NaN is out of range for INTEGER");
  EXPECT_EQ(cast(Double, "1e-60", Real),
            "error: 1e-60 is out of range for REAL");
  EXPECT_EQ(cast(Text, "70000", SmallInt),
            "error: \"70000\" is out of range for SMALLINT");
  EXPECT_EQ(cast(Text, "1.5\x1b", Integer),
            "error: \"1.5\\x1b\" is not a valid INTEGER");
  EXPECT_EQ(cast(Date, "2024-01-01", Integer),
            "error: cannot cast DATE to INTEGER");
}

TEST(Cast, MovesBetweenTemporalTypes) {
  EXPECT_EQ(cast(Timestamp, "1969-12-31 23:00", Date), "1969-12-31");
  EXPECT_EQ(cast(TimestampNs, "1969-12-31 23:59:59.9999999", Time),
            "23:59:59.999999");
  EXPECT_EQ(cast(Date, "2024-01-01", TimestampTz), "2024-01-01 00:00:00+00");
  EXPECT_EQ(cast(Interval, "1 day -1 hour", Time), "23:00:00");
  EXPECT_EQ(cast(Date, "2300-01-01", TimestampNs),
            "error: 2300-01-01 is out of range for TIMESTAMP_NS");
}

TEST(Cast, ReadsBothFormsOfBlob) {
  EXPECT_EQ(cast(Text, "\\x00 fF", Blob), "\\x00ff");
  EXPECT_EQ(cast(Text, "a\\\\\\001", Blob), "\\x615c01");
  EXPECT_EQ(cast(Blob, "a", Text), "\\x61");
  for (const char *bad : {"\\x0", "\\xzz", "\\", "\\400", "\\08a"})
    EXPECT_TRUE(cast(Text, bad, Blob).ends_with("is not a valid BLOB")) << bad;
}

TEST(Cast, MayFailExactlyWhereSomeValueDoes) {
  std::vector<LogicalType> types = {
      decimal(2, 0),  decimal(3, 1),  decimal(3, 3),  decimal(10, 0),
      decimal(18, 2), decimal(38, 0), decimal(38, 30)};
  for (auto id = static_cast<int>(Boolean); id <= static_cast<int>(Interval);
       ++id)
    if (static_cast<TypeId>(id) != Decimal)
      types.emplace_back(static_cast<TypeId>(id));
  Samples samples;
  for (const LogicalType from : types)
    for (const LogicalType to : types) {
      ConstantContext context;
      Datum result;
      bool failed = false;
      for (int i = 0; i < 200 && !failed; ++i)
        failed = castDatum(context, from, to, samples.value(from).datum(),
                           result) == KernelStatus::Failed;
      EXPECT_EQ(castMayFail(from, to), failed)
          << from.str() << " to " << to.str();
    }
}

} // namespace
} // namespace plait
