#include "Settings.h"

#include "plait/Support/Platform.h"
#include "plait/Support/Spelling.h"
#include "plait/Support/Text.h"
#include "plait/Support/TimeZone.h"

#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <format>

namespace plait::engine {

static bool asSwitch(const std::string &name,
                     const std::optional<Value> &value) {
  if (!value)
    return true;
  if (const std::optional<Datum> on = parseDatum(TypeId::Boolean, value->str()))
    return on->as<bool>();
  throw Error(
      std::format("{} must be true or false, not {}", name, value->str()));
}

/// As in PostgreSQL, a number of hours or an interval counts eastwards.
static const TimeZone *zoneOf(const Value &value) {
  const std::string name = value.str();
  std::optional<double> seconds;
  if (value.type() == TypeId::Interval)
    seconds = static_cast<double>(value.as<Interval>().span()) / 1e6;
  else if (const std::optional<Datum> hours = parseDatum(TypeId::Double, name))
    seconds = hours->as<double>() * 3600;
  const TimeZone *zone = seconds && std::abs(*seconds) < INT32_MAX
                             ? TimeZone::aheadOfUtc(std::llround(*seconds))
                             : TimeZone::find(name);
  if (!zone)
    throw Error(TimeZone::unknown(name));
  return zone->name() == "UTC" ? nullptr : zone;
}

Settings::Settings(Options options, MemoryAccount &memory)
    : options(std::move(options)), memory(memory) {
  setThreads(std::nullopt);
  setMemoryLimit(std::nullopt);
  setTempDirectory(std::nullopt);
}

void Settings::set(const std::string &name, const std::optional<Value> &value) {
  const std::string key = foldCase(name);
  if (key == "threads") {
    setThreads(value);
  } else if (key == "memory_limit") {
    setMemoryLimit(value);
  } else if (key == "code_cache") {
    codeCache = asSwitch(key, value);
  } else if (key == "file_cache") {
    fileCache = asSwitch(key, value);
  } else if (key == "temp_directory") {
    setTempDirectory(value);
  } else if (key == "broadcast_limit") {
    broadcastLimit = value ? parseByteSize(value->str()) : kUsualBroadcastLimit;
  } else if (key == "timezone") {
    zone = value ? zoneOf(*value) : nullptr;
  } else {
    throw Error(std::format(
        "unknown setting \"{}\"{}", name,
        suggestion(name, {"threads", "memory_limit", "code_cache", "file_cache",
                          "temp_directory", "broadcast_limit", "timezone"})));
  }
}

void Settings::setThreads(const std::optional<Value> &value) {
  const std::string text =
      value ? value->str() : std::to_string(options.threads);
  const std::optional<Datum> parsed = parseDatum(TypeId::BigInt, text);
  const int64_t count = parsed ? parsed->as<int64_t>() : -1;
  if (count < (value ? 1 : 0) || count > runtime::Threads::kMaxCount)
    throw Error(std::format("threads must be a number from 1 to {}, not {}",
                            runtime::Threads::kMaxCount, text));
  threads = std::make_shared<runtime::Threads>(count);
}

void Settings::setMemoryLimit(const std::optional<Value> &value) {
  if (value)
    memory.setLimit(parseByteSize(value->str()));
  else if (options.memoryLimit.empty())
    memory.setLimit(platform::usableMemory() / 5 * 4);
  else
    memory.setLimit(parseByteSize(options.memoryLimit));
}

void Settings::setTempDirectory(const std::optional<Value> &value) {
  // /tmp is often held in memory.
  const char *usual = access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
  const char *preferred = std::getenv("TMPDIR");
  const std::string path = value                     ? value->str()
                           : preferred && *preferred ? preferred
                                                     : usual;
  tempDirectory =
      path.empty() ? path : std::filesystem::absolute(path).string();
}

} // namespace plait::engine
