#pragma once

#include "plait/Catalog/UserFunction.h"
#include "plait/Frontend/Sql/Parser.h"

#include <map>

namespace plait::engine {

/// The functions that a connection has created. Methods throw `Error`, and then
/// change nothing.
class UserFunctions {
public:
  /// Null if there is none.
  UserFunctionPtr find(std::string_view name) const;
  std::vector<std::string> names() const;

  void create(const frontend::CreateFunction &statement);
  /// Makes, or replaces, a function from another's `definition`.
  void define(FunctionDefinition definition);
  void drop(const frontend::DropFunction &statement);
  /// A plugin's function has its path for an origin, and no source.
  void load(const frontend::Load &statement);

private:
  /// By their names in folded case.
  std::map<std::string, UserFunctionPtr> functions;
};

} // namespace plait::engine
