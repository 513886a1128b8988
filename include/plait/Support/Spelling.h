#pragma once

#include "plait/Support/Datum.h"

#include <optional>
#include <string>
#include <string_view>

namespace plait {

class TimeZone;

/// Appends the text form of a value that is not NULL. Casts, the shell and
/// messages all spell values this way. Without a `zone`, times are in UTC.
void spell(LogicalType type, const Datum &value, std::string &out,
           const TimeZone *zone = nullptr);

/// An offset from UTC as it follows a time: `+09`, `-03:30`.
std::string spellOffset(int64_t seconds);

/// Appends a value, or a NULL, as JSON on one line. Lists become arrays,
/// structs and maps objects, and what JSON has no type for, NaN too, its text.
void spellJson(LogicalType type, const std::optional<Datum> &value,
               std::string &out, const TimeZone *zone = nullptr);

/// Reads a value of a type that is no string as PostgreSQL reads literals:
/// blanks around it are skipped, and surplus decimals rounded. Gives nothing
/// where `text` is no such value, or out of the type's range.
///
/// As there, a DATE drops a time of day, a TIME drops a date, and only
/// TIMESTAMPTZ heeds an offset: success alone does not tell a text's type.
/// One that names no offset or zone of its own is read in `zone`, or in UTC.
std::optional<Datum> parseDatum(LogicalType type, std::string_view text,
                                const TimeZone *zone = nullptr);

} // namespace plait
