#pragma once

#include "plait/Support/Datum.h"

#include <optional>
#include <string>
#include <string_view>

namespace plait {

/// Appends the text form of a value that is not NULL. Casts, the shell and
/// messages all spell values this way.
void spell(LogicalType type, const Datum &value, std::string &out);

/// Reads a value of any type but TEXT and BLOB as PostgreSQL reads literals:
/// blanks around it are skipped, and surplus decimals rounded. Gives nothing
/// where `text` is no such value, or out of the type's range.
///
/// As there, a DATE drops a time of day, a TIME drops a date, and only
/// TIMESTAMPTZ heeds an offset: success alone does not tell a text's type.
std::optional<Datum> parseDatum(LogicalType type, std::string_view text);

} // namespace plait
