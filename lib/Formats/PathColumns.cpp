#include "PathColumns.h"

#include "Text/CellConverter.h"
#include "plait/Storage/ColumnTable.h"
#include "plait/Support/Error.h"
#include "plait/Support/Spelling.h"
#include "plait/Support/Text.h"

#include <arrow/util/uri.h>
#include <arrow/util/utf8.h>

#include <format>
#include <numeric>

namespace plait::formats {
namespace {

std::string validText(const std::string &text) {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(text) ? text : printable(text);
}

struct Partition {
  std::string key;
  /// Text, for each file.
  std::vector<Value> values;
};

/// Nothing, unless `always`, if some file lies in no partition.
std::vector<Partition> findPartitions(const std::vector<std::string> &files,
                                      bool always) {
  std::vector<Partition> partitions;
  for (size_t file = 0; file < files.size(); ++file) {
    bool found = false;
    for (const std::string folder :
         std::filesystem::path(files[file]).parent_path()) {
      const size_t equals = folder.find('=');
      if (equals == 0 || equals == std::string::npos)
        continue;
      found = true;
      const std::string key =
          validText(arrow::util::UriUnescape(folder.substr(0, equals)));
      const std::string value = folder.substr(equals + 1);
      auto partition = std::ranges::find_if(partitions, [&](const auto &known) {
        return foldCase(known.key) == foldCase(key);
      });
      if (partition == partitions.end())
        partition = partitions.insert(partition,
                                      {key, std::vector<Value>(files.size())});
      if (value != kNullPartition && value != "NULL")
        partition->values[file] = validText(arrow::util::UriUnescape(value));
    }
    if (!found && !always)
      return {};
  }
  return partitions;
}

/// Gives the values the type that a column of CSV would get, if there is no
/// doubt about it.
LogicalType convertValues(std::vector<Value> &values, MemoryAccount &memory) {
  const Conventions conventions{
      .point = '.', .likelyPoint = '.', .usesNullWords = false};
  Evidence evidence;
  for (const Value &value : values)
    if (!value.isNull())
      evidence.add(value.str(), conventions);
  const Reading reading = evidence.conclude(conventions);
  if (reading.type == TypeId::Text ||
      reading.basis == Reading::Basis::Ambiguous)
    return TypeId::Text;

  CellConverter converter(reading, conventions, memory);
  for (Value &value : values) {
    const std::string text = value.isNull() ? "" : value.str();
    const std::string padded = text + std::string(Buffer::kAlignment, '\0');
    const std::string_view cell(padded.data(), text.size());
    const storage::Slice slice = converter.convert({&cell, 1});
    value = slice.valid
                ? Value()
                : Value(reading.type, Datum::load(slice.type, slice.values, 0));
  }
  return reading.type;
}

} // namespace

PathOptions::PathOptions(Options &options)
    : partitions(options.flag({"hive_partitioning"})),
      filename(options.text({"filename"}).value_or("false")) {
  if (filename == "true" || filename == "1")
    filename = "filename";
  else if (filename == "false" || filename == "0")
    filename.clear();
}

PathColumns::PathColumns(const std::vector<std::string> &files,
                         const PathOptions &options, const Schema &taken,
                         std::shared_ptr<MemoryAccount> memory)
    : memory(std::move(memory)), fileCount(files.size()) {
  const auto has = [](const Schema &schema, const std::string &name) {
    return std::ranges::any_of(schema, [&](const Field &field) {
      return foldCase(field.name) == foldCase(name);
    });
  };
  if (options.partitions.value_or(true))
    for (Partition &partition :
         findPartitions(files, options.partitions.has_value()))
      if (!has(taken, partition.key)) {
        const LogicalType type = convertValues(partition.values, *this->memory);
        add(partition.key, std::move(partition.values), type);
      }
  if (!options.filename.empty()) {
    if (has(taken, options.filename) || has(fields, options.filename))
      throw Error(printable(std::format(
          "the files have a column \"{}\" already; give that of the paths "
          "another name, as in filename = 'path'",
          options.filename)));
    std::vector<Value> paths;
    paths.reserve(files.size());
    for (const std::string &file : files)
      paths.emplace_back(validText(file));
    add(options.filename, std::move(paths), TypeId::Text);
  }
  if (!fields.empty())
    tabulate();
}

void PathColumns::add(std::string name, std::vector<Value> column,
                      LogicalType type) {
  fields.push_back({std::move(name), type});
  values.push_back(std::move(column));
}

void PathColumns::tabulate() {
  Schema schema = fields;
  schema.push_back({"", TypeId::BigInt});
  const auto builder = storage::createTable(schema, memory);
  storage::TableWriter &writer = builder->addWriter();
  std::vector<Datum> cells(schema.size());
  std::vector<uint8_t> nulls(schema.size());
  std::vector<Vector> row;
  row.reserve(schema.size());
  for (size_t column = 0; column < schema.size(); ++column)
    row.push_back({&cells[column], &nulls[column]});
  for (size_t file = 0; file < fileCount; ++file) {
    for (size_t column = 0; column < fields.size(); ++column) {
      const Value &value = valueOf(column, file);
      nulls[column] = value.isNull() ? 1 : 0;
      value.datum().store(fields[column].type.physical(), &cells[column], 0);
    }
    Datum::of(file).store(PhysicalType::Int64, &cells.back(), 0);
    writer.append(0, {1, row.data()});
  }
  table = builder->finish();
}

std::vector<size_t> PathColumns::select(std::vector<ScanFilter> filters) const {
  std::vector<size_t> files;
  if (filters.empty()) {
    files.resize(fileCount);
    std::iota(files.begin(), files.end(), 0);
    return files;
  }
  const auto scan = table->scan(
      {{{fields.size(), PhysicalType::Int64, false}}, std::move(filters)},
      *memory);
  for (const auto reader = scan->openReader(); reader->nextMorsel();)
    while (const Batch *batch = reader->nextBatch())
      std::copy_n(static_cast<const int64_t *>(batch->columns->values),
                  batch->size, std::back_inserter(files));
  return files;
}

ConstantColumn::ConstantColumn(LogicalType type, MemoryAccount &memory)
    : entry(Buffer::zeroed(memory, storage::paddedRows(1) *
                                       byteWidth(type.physical()))),
      positions(Buffer::zeroed(memory, kBatchSize)),
      dictionary{type.physical(), entry.data(), 1} {}

storage::Slice ConstantColumn::repeat(const Value &value) {
  if (value.isNull())
    return storage::Slice::allNull();
  if (std::exchange(current, &value) != &value) {
    value.datum().store(dictionary.type, entry.data(), 0);
    dictionary.id = storage::Dictionary::freshId();
  }
  return {.values = positions.data(), .dictionary = &dictionary};
}

} // namespace plait::formats
