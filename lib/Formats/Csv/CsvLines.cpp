#include "CsvLines.h"

namespace plait::formats {

void CsvLines::split(std::string_view text, const CsvDialect &dialect) {
  this->text = text;
  this->dialect = dialect;
  tokens.split(text, dialect);
  forgetCells();
}

std::string_view CsvLines::unquote(std::string_view field) {
  field = field.substr(1, field.rfind(dialect.quote) - 1);
  if (field.find(dialect.escape) == std::string_view::npos)
    return field;
  char *const first = unescaped.allocate(field.size());
  char *out = first;
  for (size_t i = 0; i < field.size(); ++i) {
    if (field[i] == dialect.escape && i + 1 < field.size() &&
        (field[i + 1] == dialect.quote || field[i + 1] == dialect.escape))
      ++i;
    *out++ = field[i];
  }
  return {first, out};
}

} // namespace plait::formats
