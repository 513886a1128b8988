#include "plait/Catalog/Function.h"
#include "plait/Plait.h"

#include <gtest/gtest.h>

namespace plait {
namespace {

TEST(FunctionExamples, GiveWhatTheManualSays) {
  Connection connection;
  std::string_view previous;
  for (const Function &function : allFunctions()) {
    const auto [sql, expected] = function.example;
    if (function.doc.empty() || std::exchange(previous, sql) == sql)
      continue;
    try {
      EXPECT_EQ(connection.sql("SELECT " + std::string(sql)).value(0, 0).str(),
                expected)
          << sql;
    } catch (const Error &error) {
      ADD_FAILURE() << sql << ": " << error.what();
    }
  }
}

} // namespace
} // namespace plait
