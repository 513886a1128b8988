#pragma once

#include "plait/Support/Error.h"

#include <memory>

namespace plait::frontend {

/// A parsed statement. It owns all that it needs, and never changes.
struct Statement;
using StatementPtr = std::shared_ptr<const Statement>;

/// Parses every statement of a script.
Expected<std::vector<StatementPtr>> parseScript(std::string_view text);

SourceLocation locationOf(const Statement &statement);

/// The statement's own text, without the semicolon.
std::string_view textOf(const Statement &statement);

struct Name {
  std::string text;
  SourceLocation location;
};

/// What CREATE does where the name is taken.
enum class OnConflict : uint8_t { Fail, Replace, Skip };

} // namespace plait::frontend
