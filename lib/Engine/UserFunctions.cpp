#include "Namespace.h"

#include "plait/Engine/Toy.h"
#include "plait/Support/Nested.h"
#include "plait/Support/Text.h"

#include <format>

namespace plait::engine {

using Language = FunctionDefinition::Language;

static FunctionDefinition read(const frontend::CreateFunction &statement) {
  const auto &[text, location] = statement.source;
  const std::string &name = statement.name.text;
  if (!statement.isPath)
    return {name, Language::Toy, name, text};
  if (foldCase(text).ends_with(".onnx"))
    throw Error("functions from ONNX models are not implemented", location);
  Expected<ToySource> source = readToy(text);
  if (!source)
    throw Error(source.error().what(), location);
  return {name, Language::Toy, source->name, std::move(source->text)};
}

static TensorFunctionPtr loadToy(const FunctionDefinition &definition,
                                 const frontend::Name &name,
                                 SourceLocation location) {
  Expected<std::vector<TensorFunctionPtr>> functions =
      loadToyFunctions({definition.origin, definition.source});
  if (!functions)
    throw Error(functions.error().what(), location);

  TensorFunctionPtr found;
  std::vector<std::string> names;
  for (const TensorFunctionPtr &function : *functions) {
    names.push_back(function->name);
    if (function->name == name.text ||
        (!found && foldCase(function->name) == foldCase(name.text)))
      found = function;
  }
  if (!found)
    throw Error(std::format("the program has no def \"{}\"{}",
                            printable(name.text), suggestion(name.text, names)),
                name.location);
  if (!found->result)
    throw Error(std::format("\"{}\" returns no value", found->name),
                name.location);
  return found;
}

/// The locations are those of the name and of the source in a statement.
static UserFunctionPtr load(FunctionDefinition definition,
                            SourceLocation ofName = {},
                            SourceLocation ofSource = {}) {
  UserFunction function{std::move(definition)};
  function.toy = loadToy(function.definition,
                         {function.definition.name, ofName}, ofSource);
  return std::make_shared<const UserFunction>(std::move(function));
}

UserFunctionPtr UserFunctions::find(std::string_view name) const {
  const auto found = functions.find(foldCase(name));
  return found == functions.end() ? nullptr : found->second;
}

std::vector<std::string> UserFunctions::names() const {
  std::vector<std::string> all;
  all.reserve(functions.size());
  for (const auto &[key, function] : functions)
    all.push_back(function->definition.name);
  return all;
}

void UserFunctions::create(const frontend::CreateFunction &statement) {
  const frontend::Name &name = statement.name;
  if (find(name.text) && statement.onConflict == frontend::OnConflict::Skip)
    return;
  if (find(name.text) && statement.onConflict == frontend::OnConflict::Fail)
    throw Error(std::format("function \"{}\" already exists", name.text),
                name.location);
  functions.insert_or_assign(
      foldCase(name.text),
      load(read(statement), name.location, statement.source.location));
}

void UserFunctions::define(FunctionDefinition definition) {
  const std::string key = foldCase(definition.name);
  functions.insert_or_assign(key, load(std::move(definition)));
}

void UserFunctions::drop(const frontend::DropFunction &statement) {
  for (const auto &[name, location] : statement.names)
    if (!statement.ifExists && !find(name))
      throw Error(std::format("unknown function \"{}\"{}", printable(name),
                              suggestion(name, names())),
                  location);
  for (const frontend::Name &name : statement.names)
    functions.erase(foldCase(name.text));
}

std::optional<int64_t> StatementEnvironment::firstLength(const Table &table,
                                                         size_t column) try {
  const LogicalType type = table.schema()[column].type;
  MemoryAccount memory;
  const auto scan = table.scan({{{column, type.physical(), /*nullable=*/false}},
                                {{column, RangeFilter()}}},
                               memory);
  const auto reader = scan->openReader();
  while (reader->nextMorsel())
    while (const Batch *batch = reader->nextBatch())
      if (batch->size > 0)
        return Nested(type, Datum::of(*static_cast<const StringView *>(
                                batch->columns[0].values)))
            .size();
  return std::nullopt;
} catch (...) {
  // The query's own scan will meet the same fault, and report it.
  return std::nullopt;
}

} // namespace plait::engine
