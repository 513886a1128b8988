#include "Harness.h"

#include "plait/Dialect/Rel/IR/Rel.h"
#include "plait/Support/Text.h"

#include "mlir/IR/Verifier.h"

namespace plait::frontend {
namespace {

struct SchemaOnly final : Table {
  explicit SchemaOnly(Schema fields) : fields(std::move(fields)) {}

  const Schema &schema() const noexcept override { return fields; }
  double estimateRows() const noexcept override { return 0; }
  std::optional<uint64_t> exactRows() const noexcept override { return {}; }
  ColumnStatistics statistics(size_t) const noexcept override { return {}; }
  std::optional<double>
  estimateSelectivity(std::span<const ScanFilter>) const noexcept override {
    return {};
  }
  bool ownsStrings() const noexcept override { return true; }
  std::unique_ptr<Scan> scan(ScanRequest, MemoryAccount &) const override {
    return nullptr;
  }

  Schema fields;
};

std::shared_ptr<const Table> tableOfEachType() {
  return std::make_shared<SchemaOnly>(Schema{{"a", TypeId::Integer},
                                             {"b", TypeId::BigInt},
                                             {"d", LogicalType::decimal(15, 2)},
                                             {"w", LogicalType::decimal(38, 0)},
                                             {"r", TypeId::Real},
                                             {"s", TypeId::Text},
                                             {"day", TypeId::Date},
                                             {"ok", TypeId::Boolean}});
}

} // namespace

Harness::Harness() {
  context.loadDialect<mlir::rel::RelDialect>();
  entries["t"] = tableOfEachType();
  entries["nested"] = std::make_shared<const SchemaOnly>(
      Schema{{"id", TypeId::Integer}, {"tags", TypeId::Null, "list<int32>"}});
}

std::string Harness::run(std::string_view script,
                         std::span<const Value> parameters) {
  Expected<std::vector<StatementPtr>> statements = parseScript(script);
  if (!statements)
    return statements.error().what();
  for (const StatementPtr &statement : *statements) {
    Expected<BoundStatement> bound =
        frontend::bind(statement, parameters, *this, context);
    if (!bound)
      return bound.error().location() ? bound.error().what()
                                      : "unlocated error";
    query = {};
    keep(std::move(*bound));
    if (query.module && mlir::failed(mlir::verify(*query.module)))
      return "invalid IR";
  }
  return "ok";
}

void Harness::keep(BoundStatement statement) {
  if (auto *select = std::get_if<BoundQuery>(&statement)) {
    query = std::move(*select);
  } else if (auto *insert = std::get_if<Insert>(&statement)) {
    query = std::move(insert->rows);
  } else if (auto *view = std::get_if<CreateView>(&statement)) {
    entries[foldCase(view->name.text)] = view->view;
  } else if (auto *table = std::get_if<CreateTable>(&statement)) {
    query = std::move(table->rows);
    entries[foldCase(table->name.text)] =
        std::make_shared<const SchemaOnly>(query.schema);
  }
}

Expected<Environment::Entry> Harness::find(const std::string &name) {
  const auto found = entries.find(foldCase(name));
  return found == entries.end() ? Entry() : found->second;
}

Expected<Environment::Writable> Harness::findWritable(const std::string &name) {
  const auto *table =
      std::get_if<std::shared_ptr<const Table>>(&entries.at(foldCase(name)));
  if (!table)
    return Error("cannot change a view");
  Schema numbered = (*table)->schema();
  const TableRules rules{std::vector<TableRules::Column>(numbered.size())};
  numbered.push_back({"row", TypeId::BigInt});
  return Writable{name, *table, std::make_shared<SchemaOnly>(numbered), rules};
}

std::vector<std::string> Harness::names() {
  std::vector<std::string> known;
  known.reserve(entries.size());
  for (const auto &[name, entry] : entries)
    known.push_back(name);
  return known;
}

Expected<std::shared_ptr<const Table>>
Harness::openFiles(const FileRequest &request) {
  std::shared_ptr<const Table> &table = files[request.identity()];
  if (!table) {
    requests.push_back(request);
    table = tableOfEachType();
  }
  return table;
}

} // namespace plait::frontend
