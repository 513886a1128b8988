#include "InputFile.h"

#include "plait/Support/Error.h"
#include "plait/Support/Text.h"

#include <glob.h>

#include <format>
#include <set>

namespace plait::formats {
namespace {

namespace fs = std::filesystem;

/// Folders among the matches end in a slash.
std::vector<std::string> matchesOf(const std::string &pattern) {
  // A folder that is passed over in silence would give a wrong answer.
  const auto isFatal = [](const char *, int error) -> int {
    return error != ENOENT && error != ENOTDIR;
  };
  glob_t found{};
  const int status =
      glob(pattern.c_str(), GLOB_MARK | GLOB_NOSORT, isFatal, &found);
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
  if (status != 0 && status != GLOB_NOMATCH)
    throw Error(
        std::format("cannot list a folder of \"{}\"", printable(pattern)));
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

/// A pattern that matches `path` alone.
std::string escaped(std::string_view path) {
  std::string pattern;
  for (const char letter : path) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos)
      pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

void addMatches(const std::string &pattern, std::set<std::string> &files) {
  const size_t stars = ("/" + pattern).find("/**/");
  if (stars == std::string::npos) {
    for (std::string &match : matchesOf(pattern))
      if (!match.ends_with('/'))
        files.insert(std::move(match));
    return;
  }
  const std::string above = pattern.substr(0, stars);
  addMatches(above + pattern.substr(stars + 3), files);
  // Links are not followed, since they may lead round in a circle.
  for (const std::string &match : matchesOf(above + "*")) {
    std::error_code ignored;
    if (match.ends_with('/') &&
        !fs::is_symlink(match.substr(0, match.size() - 1), ignored))
      addMatches(escaped(match) + pattern.substr(stars), files);
  }
}

} // namespace

InputFile::InputFile(std::string path) : name(std::move(path)) {
  std::error_code error;
  const fs::file_status status = fs::status(name, error);
  if (error)
    fail(error.message());
  if (fs::is_directory(status))
    fail("it is a folder; name its files with a glob such as *.parquet");
  if (!fs::is_regular_file(status))
    fail("it is not a regular file");
  changed = fs::last_write_time(name, error);
  size = fs::file_size(name, error);
  if (error)
    fail(error.message());

  using namespace std::chrono_literals;
  const auto now = std::chrono::system_clock::now();
  stamp = platform::stampOf(name.c_str());
  if (!stamp)
    return;
  // Clocks that count fractions tick every 10 ms at worst, and FAT's every 2 s.
  const bool isCoarse = stamp->changed.time_since_epoch() % 1s == 0s;
  settled = now - stamp->changed > (isCoarse ? 3000ms : 30ms);
}

void InputFile::checkUnchanged() const {
  std::error_code ignored;
  if (fs::file_size(name, ignored) != size ||
      fs::last_write_time(name, ignored) != changed)
    fail("the file changed after it was opened");
}

void InputFile::fail(std::string_view cause, std::string_view column) const {
  cause = cause.substr(0, cause.find('\n'));
  const std::string part =
      column.empty() ? "" : std::format("column \"{}\" of ", column);
  throw Error(
      printable(std::format("cannot read {}\"{}\": {}", part, name, cause)));
}

std::vector<InputFile> findFiles(const std::vector<std::string> &patterns) {
  std::vector<InputFile> files;
  for (const std::string &pattern : patterns) {
    if (pattern.find('\0') != std::string::npos)
      throw Error("a path cannot hold a zero byte");
    std::error_code ignored;
    if (pattern.find_first_of("*?[") == std::string::npos ||
        fs::exists(pattern, ignored)) {
      files.emplace_back(pattern);
      continue;
    }
    std::set<std::string> matches;
    addMatches(pattern.ends_with("/**") ? pattern + "/*" : pattern, matches);
    if (matches.empty())
      throw Error(std::format("no file matches \"{}\"", printable(pattern)));
    for (const std::string &match : matches)
      files.emplace_back(match);
  }
  return files;
}

} // namespace plait::formats
