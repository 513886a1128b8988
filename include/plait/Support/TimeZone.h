#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace plait {

/// A zone of the IANA database, or a fixed offset. Zones last for ever and are
/// thread-safe. Times are seconds since 1970-01-01 00:00.
class TimeZone {
public:
  virtual ~TimeZone() = default;

  /// Takes a name such as `Asia/Tokyo` in either case, or an offset east of
  /// Greenwich such as `+05:30`. Null if there is no such zone.
  static const TimeZone *find(std::string_view name);
  /// The message for a name that `find` does not know.
  static std::string unknown(std::string_view name);

  /// As the database spells it.
  virtual const std::string &name() const = 0;
  /// The seconds by which clocks are ahead of UTC at an instant.
  virtual int32_t offsetAt(int64_t utcSeconds) const = 0;
  /// What the zone is then called for short: `CEST`, or `+0545`.
  virtual std::string_view abbreviationAt(int64_t utcSeconds) const = 0;
  /// As `offsetAt`, for when clocks show a time. As in PostgreSQL, a time that
  /// is skipped takes the offset before the change, and a repeated one that
  /// after.
  virtual int32_t offsetOfLocal(int64_t localSeconds) const = 0;
};

} // namespace plait
