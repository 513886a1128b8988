#include "Parallel.h"
#include "plait/Runtime/Aggregation.h"
#include "plait/Runtime/Rows.h"

namespace plait::runtime {
namespace {

struct DenseShare final : StringShare {
  using StringShare::StringShare;

  void *view() override { return &table; }

  Buffer places;
  abi::GroupTable table;
};

class DenseAggregation final : public State {
public:
  /// With `alwaysExists`, so does the first group.
  DenseAggregation(Query &query, GroupRows rows, size_t places,
                   bool alwaysExists)
      : State(query), rows(std::move(rows)), places(places),
        alwaysExists(alwaysExists) {}

  void finish() override {
    const std::vector<DenseShare *> shares = sharesAs<DenseShare>();
    constexpr size_t kPlacesPerTask = 16384;
    groups.resize(divideRoundingUp(places, kPlacesPerTask));
    forEachPiece(query, places, kPlacesPerTask, [&](size_t begin, size_t end) {
      groups[begin / kPlacesPerTask] =
          mergePlaces(shares, begin * rows.shape.size, end * rows.shape.size);
    });
    merged = std::move(shares.front()->places);
    for (DenseShare *share : shares)
      strings.push_back(share->takeStrings());
    dropShares();
  }

  std::unique_ptr<Scan> scan() const override {
    return scanRows(groups, rows.shape.size);
  }

private:
  std::unique_ptr<Share> createShare() override {
    auto share = std::make_unique<DenseShare>(query.memory());
    share->places = Buffer::zeroed(query.memory(), places * rows.shape.size);
    share->table.rows = share->places.data();
    *share->places.data<abi::Word>() = alwaysExists ? 1 : 0;
    return share;
  }

  /// Merges the places between two offsets into the first share, where the
  /// groups that exist then move together.
  RowSpan mergePlaces(const std::vector<DenseShare *> &shares, size_t begin,
                      size_t end) const {
    std::byte *const first = shares.front()->table.rows + begin;
    std::byte *kept = first;
    for (size_t offset = begin; offset != end; offset += rows.shape.size) {
      bool exists = false;
      for (const DenseShare *share : shares) {
        const std::byte *row = share->table.rows + offset;
        if (wordOf(row) == 0)
          continue;
        if (std::exchange(exists, true))
          rows.tryMerge(kept, row);
        else
          copyRow(kept, row, rows.shape.size);
      }
      kept += exists ? rows.shape.size : 0;
    }
    return {first, kept};
  }

  GroupRows rows;
  size_t places;
  bool alwaysExists;
  Buffer merged;
  std::vector<Arena> strings;
  std::vector<RowSpan> groups;
};

} // namespace

std::unique_ptr<State> createDenseAggregation(Query &query, GroupRows rows,
                                              size_t places) {
  return std::make_unique<DenseAggregation>(query, std::move(rows), places,
                                            /*alwaysExists=*/false);
}

std::unique_ptr<State> createPlainAggregation(Query &query, GroupRows rows) {
  return std::make_unique<DenseAggregation>(query, std::move(rows), 1,
                                            /*alwaysExists=*/true);
}

} // namespace plait::runtime
