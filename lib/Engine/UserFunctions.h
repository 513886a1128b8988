#pragma once

#include "plait/Catalog/TensorFunction.h"
#include "plait/Frontend/Sql/Parser.h"

#include <map>

namespace plait::engine {

/// The functions that a connection has created. Methods throw `Error`, and then
/// change nothing.
class UserFunctions {
public:
  /// Null if there is none.
  TensorFunctionPtr find(std::string_view name) const;
  std::vector<std::string> names() const;

  void create(const frontend::CreateFunction &statement);
  void drop(const frontend::DropFunction &statement);

private:
  /// By their names in folded case.
  std::map<std::string, TensorFunctionPtr> functions;
};

} // namespace plait::engine
