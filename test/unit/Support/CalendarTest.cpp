#include "plait/Support/Calendar.h"
#include "plait/Support/TimeUnit.h"

#include <gtest/gtest.h>

#include <random>

namespace plait::calendar {
namespace {

TEST(Calendar, AgreesWithCountingDayByDay) {
  CivilDate date{-400, 1, 1};
  for (int64_t day = daysFromCivil(date); date.year <= 2400; ++day) {
    ASSERT_TRUE(civilFromDays(day) == date) << day;
    if (++date.day > daysInMonth(date.year, date.month))
      date = {date.year + date.month / 12, date.month % 12 + 1, 1};
  }
  EXPECT_EQ(daysFromCivil({1970, 1, 1}), 0);
}

TEST(Calendar, RoundTripsEveryDate) {
  std::mt19937 random(1);
  for (int i = 0; i < 100'000; ++i) {
    const int32_t day = i < 2 ? (i == 0 ? INT32_MIN : INT32_MAX)
                              : static_cast<int32_t>(random());
    ASSERT_TRUE(isValid(civilFromDays(day))) << day;
    ASSERT_EQ(daysFromCivil(civilFromDays(day)), day);
  }
}

TEST(Calendar, NumbersIsoWeeksAcrossNewYear) {
  EXPECT_EQ(isoWeekday(daysFromCivil({2021, 1, 3})), 7);
  EXPECT_EQ(isoWeek(daysFromCivil({2021, 1, 3})), 53);
  EXPECT_EQ(isoWeek(daysFromCivil({2021, 1, 4})), 1);
  EXPECT_EQ(isoWeek(daysFromCivil({2024, 12, 30})), 1);
}

TEST(Calendar, AddingMonthsStopsAtTheLastDay) {
  EXPECT_EQ(addMonths(daysFromCivil({2024, 1, 31}), 1),
            daysFromCivil({2024, 2, 29}));
  EXPECT_EQ(addMonths(daysFromCivil({2024, 3, 31}), -13),
            daysFromCivil({2023, 2, 28}));
}

TEST(TimeUnit, KnowsAbbreviations) {
  EXPECT_EQ(timeUnitNamed("M"), TimeUnit::Minute);
  EXPECT_EQ(timeUnitNamed("mons"), TimeUnit::Month);
  EXPECT_EQ(timeUnitNamed("fortnight"), std::nullopt);
  EXPECT_EQ(timeUnitNamed(""), std::nullopt);
}

} // namespace
} // namespace plait::calendar
