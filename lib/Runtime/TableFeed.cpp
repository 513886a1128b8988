#include "BatchShare.h"

namespace plait::runtime {
namespace {

class WriterShare final : public BatchShare {
public:
  WriterShare(const Formats &formats, MemoryAccount &memory,
              storage::TableWriter &writer)
      : BatchShare(formats, memory), writer(writer) {
    for (size_t column = 0; column < formats.size(); ++column)
      columns.push_back(staged.vector(column));
  }

  void consume(size_t count) override {
    writer.append(morsel, {static_cast<int64_t>(count), columns.data()});
  }

private:
  storage::TableWriter &writer;
  std::vector<Vector> columns;
};

class TableFeed final : public RowBuffer {
public:
  TableFeed(Query &query, Formats formats, storage::TableBuilder &table)
      : RowBuffer(query), formats(std::move(formats)), table(table) {}

  void finish() override { dropShares(); }
  std::unique_ptr<Scan> scan() const override { return scanChunks({}); }
  std::vector<ChunkPtr> takeRows() override { return {}; }

private:
  std::unique_ptr<Share> createShare() override {
    return std::make_unique<WriterShare>(formats, query.memory(),
                                         table.addWriter());
  }

  Formats formats;
  storage::TableBuilder &table;
};

} // namespace

std::unique_ptr<RowBuffer> createTableFeed(Query &query, Formats formats,
                                           storage::TableBuilder &table) {
  return std::make_unique<TableFeed>(query, std::move(formats), table);
}

} // namespace plait::runtime
