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

/// Whether EXPLAIN comes before a statement.
enum class Explain : uint8_t { No, Plan, Analyze };
Explain explainOf(const Statement &statement);

/// How the names of the tables in that schema start.
constexpr std::string_view kInformationSchema = "information_schema.";

/// DROP TABLE, DROP VIEW or DROP INDEX. As the next, it needs no binding.
struct Drop {
  /// What becomes of the views that read what is dropped.
  enum class Views : uint8_t { Stay, Cascade, Restrict };

  std::vector<Name> names;
  bool view = false;
  bool index = false;
  bool ifExists = false;
  Views views = Views::Stay;
};

struct Truncate {
  std::vector<Name> tables;
};

// These statements need no binding.

struct CreateFunction {
  Name name;
  OnConflict onConflict = OnConflict::Fail;
  /// A file's path, or else Toy's text.
  Name source;
  bool isPath = false;
};

struct DropFunction {
  std::vector<Name> names;
  bool ifExists = false;
};

struct Load {
  /// Of a plugin.
  Name path;
};

} // namespace plait::frontend
