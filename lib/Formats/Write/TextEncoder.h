#pragma once

#include "Encoder.h"

namespace plait::formats {

/// Appends a value that is not NULL.
using CellSpeller = std::function<void(const Datum &, std::string &)>;

/// How a format of one line per row spells its parts.
struct TextSyntax {
  struct Column {
    LogicalType type;
    std::string before;
    /// Null where a value needs no more than `spellPlainly`.
    CellSpeller spell;
  };

  std::string prologue;
  std::vector<Column> columns;
  std::string null;
  std::string afterRow;
  std::string betweenRows;
  std::string epilogue;
};

/// As a cast to TEXT, but a whole float ends in `.0`, so that it reads back as
/// a float.
void spellPlainly(LogicalType type, const Datum &value, std::string &out);

/// Takes the option `compression`, and adds it to the extension.
OutputFormat textOutput(const OutputRequest &request, std::string extension,
                        TextSyntax syntax);

} // namespace plait::formats
