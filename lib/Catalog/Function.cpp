#include "plait/Catalog/Function.h"

#include "Functions/Families.h"

#include <unordered_map>

namespace plait {
namespace {

using namespace functions;

struct Family {
  std::string_view title;
  std::span<const Entry> (*entries)();
};

/// In the order of the manual.
constexpr Family kFamilies[] = {
    {"Rounding", rounding},
    {"Mathematics", maths},
    {"Integers and bits", integers},
    {"Strings", strings},
    {"Parts of strings", substrings},
    {"Patterns", patterns},
    {"Regular expressions", regularExpressions},
    {"Encodings and hashes", encodings},
    {"Date and time arithmetic", dateArithmetic},
    {"Fields of dates and times", dateFields},
    {"Periods of time", datePeriods},
    {"Making dates and intervals", dateConstructors},
    {"Printing dates", datePrinting},
    {"Reading dates", dateParsing},
    {"Time zones", zones},
    {"Lists", lists},
    {"Searching lists", listSearches},
    {"Lists of numbers", listNumbers},
    {"Frequencies in lists", listAggregates},
    {"Structs and maps", structsAndMaps},
    {"JSON", jsonFunctions},
};

struct FunctionTable {
  std::vector<Function> functions;
  /// Positions in `functions`.
  std::unordered_map<std::string_view, std::vector<size_t>> byName;

  FunctionTable() {
    for (const Family &family : kFamilies)
      for (const Entry &entry : family.entries()) {
        add(entry.name, entry, family);
        for (const std::string_view alias : entry.aliases)
          if (!alias.empty())
            add(alias, entry, family);
      }
  }

  void add(std::string_view name, const Entry &entry, const Family &family) {
    const auto addOverload = [&](const auto &overload) -> Function & {
      byName[name].push_back(functions.size());
      functions.push_back({.name = name,
                           .mayRaise = overload.mayRaise,
                           .mayGiveNull = overload.mayGiveNull,
                           .range = entry.range,
                           .doc = entry.doc,
                           .example = entry.example,
                           .family = family.title});
      return functions.back();
    };
    if (entry.generic.call.kernel)
      addOverload(entry.generic).generic = &entry.generic.call;
    for (const Overload *overload : entry.kernels) {
      if (!overload)
        break;
      Function &function = addOverload(*overload);
      function.parameters.assign(overload->parameters.begin(),
                                 overload->parameters.end());
      function.result = overload->result;
      function.kernel = overload->call;
    }
  }
};

const FunctionTable &functionTable() {
  static const FunctionTable table;
  return table;
}

} // namespace

std::span<const Function> allFunctions() { return functionTable().functions; }

const Function *findFunction(std::string_view name,
                             std::span<const LogicalType> parameters) {
  const FunctionTable &table = functionTable();
  const auto named = table.byName.find(name);
  if (named == table.byName.end())
    return nullptr;
  const Function *generic = nullptr;
  for (const size_t position : named->second) {
    const Function &function = table.functions[position];
    if (function.generic)
      generic = &function;
    else if (std::ranges::equal(function.parameters, parameters))
      return &function;
  }
  return generic;
}

} // namespace plait
