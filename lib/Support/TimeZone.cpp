#include "plait/Support/TimeZone.h"

#include "plait/Support/ForkGuard.h"

#include "plait/Support/Error.h"
#include "plait/Support/Text.h"
#include "plait/Support/TextScanner.h"

#include <absl/time/time.h>

#include <filesystem>
#include <format>
#include <map>
#include <memory>

namespace plait {
namespace {

namespace fs = std::filesystem;

std::string hoursAndMinutes(int64_t seconds) {
  const int64_t size = std::abs(seconds);
  return std::format("{}{:02}:{:02}", seconds < 0 ? '-' : '+', size / 3600,
                     size / 60 % 60);
}

class KnownZone final : public TimeZone {
public:
  KnownZone(std::string title, absl::TimeZone rules)
      : title(std::move(title)), rules(rules) {}

  const std::string &name() const override { return title; }

  std::string isoName() const override {
    return title.find(':') == std::string::npos ? title
                                                : hoursAndMinutes(offsetAt(0));
  }

  int32_t offsetAt(int64_t utcSeconds) const override {
    return rules.At(absl::FromUnixSeconds(utcSeconds)).offset;
  }

  std::string_view abbreviationAt(int64_t utcSeconds) const override {
    return rules.At(absl::FromUnixSeconds(utcSeconds)).zone_abbr;
  }

  int32_t offsetOfLocal(int64_t localSeconds) const override {
    const absl::TimeZone::TimeInfo info =
        rules.At(absl::CivilSecond() + localSeconds);
    return static_cast<int32_t>(
        localSeconds - absl::ToUnixSeconds(std::max(info.pre, info.post)));
  }

private:
  std::string title;
  absl::TimeZone rules;
};

/// The files of the zone database. A user's text only ever picks among them.
struct Database {
  fs::path folder;
  /// By their folded form.
  std::map<std::string, std::string> names;

  Database() {
    std::error_code error;
    folder = fs::is_directory(PLAIT_ZONEINFO, error) ? PLAIT_ZONEINFO
                                                     : "/usr/share/zoneinfo";
    for (fs::recursive_directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error)) {
      const std::string name = entry->path().lexically_relative(folder);
      if (name.front() >= 'A' && name.front() <= 'Z')
        names[foldCase(name)] = name;
    }
  }
};

const Database &database() {
  static const Database instance;
  return instance;
}

std::unique_ptr<TimeZone> load(const std::string &folded) {
  TextScanner in(folded);
  const bool prefixed = in.acceptWord("utc") || in.acceptWord("gmt");
  const auto behind = prefixed && in.atEnd() ? 0 : in.utcOffset();
  if (behind && in.atEnd() && *behind % 60 == 0)
    return std::make_unique<KnownZone>(
        behind == 0 ? "UTC" : "UTC" + hoursAndMinutes(*behind),
        absl::FixedTimeZone(static_cast<int>(-*behind)));
  const auto named = database().names.find(folded);
  absl::TimeZone rules;
  if (named == database().names.end() ||
      !absl::LoadTimeZone((database().folder / named->second).string(), &rules))
    return nullptr;
  return std::make_unique<KnownZone>(named->second, rules);
}

} // namespace

const TimeZone *TimeZone::find(std::string_view name) {
  // Kernels ask for the same zone row after row.
  thread_local std::string lastName;
  thread_local const TimeZone *last = nullptr;
  if (last && name == lastName)
    return last;

  static ForkSafeMutex mutex;
  static auto &loaded = *new std::map<std::string, std::unique_ptr<TimeZone>>;
  const std::string folded = foldCase(name);
  const std::scoped_lock lock(mutex);
  auto found = loaded.find(folded);
  if (found == loaded.end()) {
    std::unique_ptr<TimeZone> zone = load(folded);
    if (!zone)
      return nullptr;
    found = loaded.emplace(folded, std::move(zone)).first;
  }
  lastName = name;
  return last = found->second.get();
}

const TimeZone *TimeZone::aheadOfUtc(int64_t seconds) {
  constexpr int64_t kLimit = int64_t{16} * 3600;
  if (seconds % 60 != 0 || seconds <= -kLimit || seconds >= kLimit)
    return nullptr;
  return find(hoursAndMinutes(-seconds));
}

std::string TimeZone::unknown(std::string_view name) {
  constexpr size_t kLongestName = 64;
  name = name.substr(0, kLongestName);
  std::vector<std::string> names;
  for (const auto &[folded, known] : database().names)
    names.push_back(known);
  return "unknown time zone \"" + printable(name) + '"' +
         suggestion(name, names);
}

} // namespace plait
