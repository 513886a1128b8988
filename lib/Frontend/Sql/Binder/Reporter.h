#pragma once

#include "plait/Frontend/Sql/Parser.h"
#include "plait/Support/Text.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"
#include "llvm/Support/SaveAndRestore.h"

namespace plait::frontend {

inline std::string inQuotes(std::string_view name) {
  return '"' + printable(name) + '"';
}

/// `1 column`, `2 columns`.
inline std::string counted(size_t count, const std::string &noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

/// Knows the place that is being bound, and keeps the first error. After one,
/// binding runs on to its end with NULLs in place of expressions and empty
/// queries in place of queries, so that few callers need to check.
class Reporter {
public:
  Reporter(mlir::MLIRContext &context, SourceLocation start)
      : file(mlir::StringAttr::get(&context, "sql")), current(start) {}

  /// Moves to `location` for as long as the result lives.
  [[nodiscard]] llvm::SaveAndRestore<SourceLocation>
  at(SourceLocation location) {
    return {current, location};
  }
  /// A view's text is not the script's, so all of it lies at `use`.
  [[nodiscard]] llvm::SaveAndRestore<const Name *> inView(const Name &use) {
    return {view, view ? view : &use};
  }

  SourceLocation place() const { return current; }
  mlir::Location loc() const {
    const SourceLocation shown = view ? view->location : current;
    return mlir::FileLineColLoc::get(file, shown.line, shown.column);
  }

  void fail(const llvm::Twine &message) { fail(current, message); }
  void fail(SourceLocation location, const llvm::Twine &message) {
    if (error)
      return;
    if (view)
      error.emplace("in " + viewKind.str() + " " + inQuotes(view->text) + ": " +
                        message.str(),
                    view->location);
    else
      error.emplace(message.str(), location);
  }
  const std::optional<Error> &failure() const { return error; }

  /// What errors call the owner of a text that is not the script's.
  llvm::StringRef viewKind = "view";

private:
  mlir::StringAttr file;
  SourceLocation current;
  const Name *view = nullptr;
  std::optional<Error> error;
};

} // namespace plait::frontend
