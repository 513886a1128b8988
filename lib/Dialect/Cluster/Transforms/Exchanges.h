#pragma once

#include "Rel/Transforms/PlanEditor.h"
#include "plait/Dialect/Cluster/IR/Cluster.h"
#include "plait/Dialect/Rel/Analysis/RelationFacts.h"

namespace mlir::cluster {

/// Where a relation is computed. An operator needs the last of its inputs'.
enum class Site : uint8_t {
  /// Whole, from literals and from what the client has sent.
  Anywhere,
  /// Whole, from tables in the client's memory.
  Client,
  /// Whole, on one worker.
  Worker,
  /// In parts, on several. Their rows, one part after another, are in the order
  /// that the whole would have, unless they have been hashed.
  Spread,
};

/// A relation of a fragment that is still growing.
struct Placed {
  Value rows;
  Site site = Site::Anywhere;
  /// The keys whose hash chose each row's part, if any did. Each is any of
  /// several equal columns.
  SmallVector<SmallVector<sql::ColumnAttr, 2>, 1> hashedBy;
  /// Why it is on one worker.
  StringRef reason;

  bool isSpread() const { return site == Site::Spread; }
  /// Whether rows that agree on `keys` are in one part.
  bool keepsTogether(ArrayRef<sql::ColumnAttr> keys) const;
};

/// The optimiser's estimate.
double rowsOf(Value relation);
void setRows(Value relation, double rows);

/// Ends fragments, and gives the scans that read them. Only `needed` columns
/// cross.
class Exchanges {
public:
  Exchanges(rel::QueryOp query, rel::PlanEditor &plan, int64_t workers);

  /// Reads a table where it is, in parts if it has several and `maySplit`.
  Placed scan(rel::ScanOp scan, bool maySplit);

  /// Brings all parts to one worker. Leaves a whole relation where it is.
  Placed gather(Placed from, const sql::ColumnSet &needed, StringRef reason);
  /// Gives a relation that every part of another fragment has whole.
  Placed broadcast(const Placed &from, const sql::ColumnSet &needed);
  /// Makes a relation spread, in any way.
  Placed spread(const Placed &from, const sql::ColumnSet &needed);
  Placed hash(const Placed &from, sql::ColumnSet needed,
              ArrayRef<sql::ColumnAttr> keys);
  /// Gives all rows, wherever they are wanted.
  Placed send(const Placed &from, const sql::ColumnSet &needed);

  /// For a relation with several readers: `cut` once, and `read` for each.
  FragmentOp cut(const Placed &from, const sql::ColumnSet &needed,
                 ArrayRef<sql::ColumnAttr> keys = {});
  Placed read(FragmentOp fragment, ArrayRef<sql::ColumnAttr> sources,
              ArrayRef<sql::ColumnAttr> columns, bool split);

  /// Those of the original operators hold for all their parts together.
  rel::FactAnalysis facts;

private:
  Placed read(FragmentOp fragment, bool split);
  int64_t countParts(ArrayRef<Operation *> operators) const;
  std::string newName();

  rel::QueryOp query;
  rel::PlanEditor &plan;
  int64_t workers;
  /// For each table, into how many parts a scan can be split; 0 for one that
  /// only the client has.
  llvm::StringMap<int64_t> pieces;
  unsigned count = 0;
};

} // namespace mlir::cluster
