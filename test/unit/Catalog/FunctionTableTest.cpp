#include "Manual.h"
#include "Samples.h"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

namespace plait {
namespace {

TEST(FunctionTable, FindsEachOverloadByItsSignature) {
  for (const Function &function : allFunctions())
    EXPECT_EQ(findFunction(function.name, function.parameters), &function)
        << function.name;
  EXPECT_EQ(findFunction("sqrt", {}), nullptr);
  EXPECT_EQ(findFunction("no such", {}), nullptr);
}

TEST(FunctionTable, GivesAnExampleWithEachDescription) {
  for (const Function &function : allFunctions())
    EXPECT_EQ(function.doc.empty(), function.example.sql.empty())
        << function.name;
}

TEST(FunctionTable, IsWhatTheManualShows) {
  std::ostringstream file;
  file << std::ifstream(PLAIT_MANUAL).rdbuf();
  EXPECT_TRUE(file.str() == functionManual())
      << "docs/functions.md is stale; build the target function-manual";
}

/// Runs a function once on drawn arguments, and holds it to its entry.
void checkOneCall(const Function &function, Samples &samples) {
  std::vector<Value> values;
  std::vector<Datum> arguments;
  values.reserve(function.parameters.size());
  std::string call(function.name);
  for (const LogicalType type : function.parameters) {
    arguments.push_back(values.emplace_back(samples.value(type)).datum());
    call += " '" + values.back().str() + "'";
  }
  ConstantContext context;
  Datum result;
  const KernelStatus status =
      function.kernel(context, arguments.data(), result);
  if (status == KernelStatus::Failed) {
    EXPECT_TRUE(function.mayRaise && !context.error().empty()) << call;
  } else if (status == KernelStatus::Null) {
    EXPECT_TRUE(function.mayGiveNull) << call;
  } else if (function.result.isIntegerBacked()) {
    const IntegerRange range = function.range.value_or(function.result.range());
    EXPECT_TRUE(range.contains({result.as<Int128>(), result.as<Int128>()}))
        << call;
  } else if (function.result.isString()) {
    const std::string before(result.text());
    std::ranges::fill(arguments, Datum());
    EXPECT_EQ(result.text(), before) << call;
  }
}

TEST(FunctionTable, TellsTheTruthAboutEachKernel) {
  Samples samples;
  for (const Function &function : allFunctions())
    for (int i = 0; i < 300 && function.kernel && !HasFailure(); ++i)
      checkOneCall(function, samples);
}

TEST(FunctionTable, RefusesAResultThatMemoryCannotHold) {
  const LogicalType parameters[] = {TypeId::Text, TypeId::BigInt};
  const auto repeat = [&](int64_t count) {
    ConstantContext context;
    const Datum arguments[] = {Datum::of(StringView("ab")), Datum::of(count)};
    Datum result;
    const KernelStatus status =
        findFunction("repeat", parameters)->kernel(context, arguments, result);
    return outcomeOf(status, TypeId::Text, result, context);
  };
  EXPECT_EQ(repeat(1000).size(), 2000U);
  EXPECT_EQ(repeat(1'000'000), "error: the result is too large for a constant");
  EXPECT_EQ(repeat(INT64_MAX),
            "error: out of memory: a string cannot be longer than 1 GiB");
}

} // namespace
} // namespace plait
