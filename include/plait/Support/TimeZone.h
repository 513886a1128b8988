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

  /// Takes a name such as `Asia/Tokyo` in either case, or an offset as POSIX
  /// and PostgreSQL have it: `UTC+3` and `+03:00` lie west of Greenwich. Null
  /// if there is no such zone.
  static const TimeZone *find(std::string_view name);
  /// Null unless it is whole minutes, and less than 16 hours.
  static const TimeZone *aheadOfUtc(int64_t seconds);
  /// The message for a name that `find` does not know.
  static std::string unknown(std::string_view name);

  /// One that `find` takes.
  virtual const std::string &name() const = 0;
  /// The same, but a fixed offset is as in ISO 8601 and Arrow: `+05:30` is
  /// east.
  virtual std::string isoName() const = 0;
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
