#pragma once

#include <string>
#include <string_view>

namespace plait {

/// The form under which a name is looked up: names match without regard to
/// case, in any script.
std::string foldCase(std::string_view name);

/// The columns that `text` takes on a terminal.
size_t displayWidth(std::string_view text);

/// `text` with control characters and invalid bytes spelled as escapes, so that
/// it cannot command a terminal.
std::string printable(std::string_view text);

} // namespace plait
