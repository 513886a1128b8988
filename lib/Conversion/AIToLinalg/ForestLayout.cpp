#include "ForestLayout.h"

#include "mlir/IR/TypeUtilities.h"

#include <bit>
#include <cmath>

namespace mlir::ai {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A branch, as `channel >= cut`.
struct Branch {
  int32_t channel = 0;
  double cut = 0;
  /// Where a row goes that fails, and one that passes.
  std::array<int32_t, 2> next = {};
};

/// A node of a crown. Those without children are its exits.
struct CrownNode {
  int32_t node = 0;
  /// The position of the first of two; 0 for none.
  size_t children = 0;
  /// The exits below it.
  int32_t firstExit = 0;
  int32_t exits = 1;
};

class Planner {
public:
  explicit Planner(TreeEnsembleOp op)
      : op(op), isSingle(getElementTypeOrSelf(op.getInput()).isF32()),
        aggregate(op.getAggregate()),
        weights(toArray(op.getWeights())->doubles()),
        weightsOfLeaf(2 * op.getFeatures().size() + op.getRoots().size()) {
    const std::vector<double> thresholds =
        toArray(op.getThresholds())->doubles();
    const ArrayRef<int32_t> features = op.getFeatures();
    const ArrayRef<int8_t> tests = op.getTests();
    const ArrayRef<bool> nanPasses = op.getNanPasses();
    for (const auto [i, passed, failed] :
         llvm::enumerate(op.getIfTrue(), op.getIfFalse()))
      branches.push_back(normalize(features[i], tests[i], thresholds[i],
                                   nanPasses[i], {failed, passed}));
    for (const auto [i, leaf] : llvm::enumerate(op.getLeaves()))
      weightsOfLeaf[leaf].push_back(static_cast<int32_t>(i));
  }

  LogicalResult addTree(int32_t root, size_t mostWhole, size_t mostExits) {
    std::vector<CrownNode> crown = growCrown(root, mostWhole);
    const bool isWhole = llvm::all_of(crown, [](const CrownNode &member) {
      return member.node < 0 || member.children > 0;
    });
    if (!isWhole)
      crown = growCrown(root, mostExits);
    std::vector<int32_t> nodes = addTests(crown);
    layout.firstSlots.push_back(isWhole ? -1 : std::ssize(layout.slots));
    if (!isWhole)
      nodes = addSlots(std::move(nodes));
    return addWeights(nodes);
  }

  ForestLayout finish() {
    const int32_t bits = llvm::Log2_64_Ceil(layout.features.size() + 1);
    if (!isSingle || mostSlots >> (31 - bits) > 0)
      return std::move(layout);
    layout.channelBits = bits;
    for (auto [slot, cut] : llvm::zip(layout.slots, layout.slotCuts))
      if (slot >= 0)
        slot = ((slot >> 32 << bits) + static_cast<int32_t>(slot)) << 32 |
               std::bit_cast<uint32_t>(static_cast<float>(cut));
    layout.slotCuts.clear();
    return std::move(layout);
  }

private:
  /// The cut that only numbers above `value` pass.
  double above(double value) const {
    if (value == kInfinity)
      return kNan;
    return isSingle ? std::nextafter(static_cast<float>(value), INFINITY)
                    : std::nextafter(value, kInfinity);
  }

  int32_t channelOf(int32_t feature, double sign, double member) {
    const auto [found, isNew] = channels.try_emplace(
        {feature, sign > 0 ? 1 : 0, std::bit_cast<uint64_t>(member)},
        layout.features.size());
    if (isNew) {
      layout.features.push_back(feature);
      layout.signs.push_back(sign);
      layout.members.push_back(member);
    }
    return found->second;
  }

  Branch normalize(int32_t feature, int8_t test, double threshold,
                   bool nanPasses, std::array<int32_t, 2> next) {
    using Op = TreeEnsembleOp;
    // Turning the test round makes NaN fail it.
    const auto negate = [&] {
      std::swap(next[0], next[1]);
      nanPasses = !nanPasses;
    };
    if (test == Op::Unequal)
      negate();
    if (std::isnan(threshold)) {
      const double cut = nanPasses ? -kInfinity : kNan;
      if (nanPasses)
        negate();
      return {channelOf(feature, 1, kNan), cut, next};
    }
    const bool testsEquality = test >= Op::Equal;
    double sign = test == Op::AtMost || test == Op::Below ? -1 : 1;
    bool isStrict = test == Op::Below || test == Op::Above;
    if (nanPasses) {
      negate();
      sign = -sign;
      isStrict = !isStrict;
    }
    if (testsEquality)
      return {channelOf(feature, sign, threshold), 0, next};
    return {channelOf(feature, sign, kNan),
            isStrict ? above(sign * threshold) : sign * threshold, next};
  }

  /// Level by level, so parents come before their children.
  std::vector<CrownNode> growCrown(int32_t root, size_t mostExits) const {
    std::vector<CrownNode> crown{{root}};
    for (size_t i = 0; i < crown.size() && crown.size() / 2 + 1 < mostExits;
         ++i) {
      if (crown[i].node < 0)
        continue;
      crown[i].children = crown.size();
      for (const int32_t child : branches[crown[i].node].next)
        crown.push_back({child});
    }
    for (CrownNode &member : llvm::reverse(crown))
      if (member.children > 0)
        member.exits =
            crown[member.children].exits + crown[member.children + 1].exits;
    for (const CrownNode &member : crown) {
      if (member.children == 0)
        continue;
      CrownNode &left = crown[member.children];
      left.firstExit = member.firstExit;
      crown[member.children + 1].firstExit = left.firstExit + left.exits;
    }
    return crown;
  }

  /// Gives the node at each exit.
  std::vector<int32_t> addTests(ArrayRef<CrownNode> crown) {
    constexpr int32_t kBits = ForestLayout::kWordBits;
    std::vector<int32_t> exits(crown.front().exits);
    for (const CrownNode &member : crown)
      if (member.children == 0)
        exits[member.firstExit] = member.node;
    for (int32_t start = 0; start < std::ssize(exits); start += kBits) {
      const auto bitsFrom = [&](int32_t exit) {
        return static_cast<uint32_t>(uint64_t{UINT32_MAX} >>
                                     std::clamp(exit - start, 0, kBits));
      };
      for (const CrownNode &member : crown) {
        const CrownNode &left = crown[member.children];
        const uint32_t lost =
            bitsFrom(left.firstExit) & ~bitsFrom(left.firstExit + left.exits);
        if (member.children == 0 || lost == 0)
          continue;
        layout.testChannels.push_back(branches[member.node].channel);
        layout.testCuts.push_back(branches[member.node].cut);
        layout.testKeeps.push_back(static_cast<int32_t>(~lost));
      }
      layout.firstTests.push_back(std::ssize(layout.testCuts));
    }
    layout.firstWords.push_back(std::ssize(layout.firstTests) - 1);
    return exits;
  }

  /// Takes the nodes of the first slots, and gives the tree's leaves.
  std::vector<int32_t> addSlots(std::vector<int32_t> nodes) {
    std::vector<int32_t> leaves;
    DenseMap<int32_t, int64_t> childrenOf;
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i] < 0) {
        layout.slots.push_back(std::ssize(leaves) - (int64_t{1} << 32));
        layout.slotCuts.push_back(0);
        leaves.push_back(nodes[i]);
        continue;
      }
      const Branch &branch = branches[nodes[i]];
      const auto [children, isNew] =
          childrenOf.try_emplace(nodes[i], nodes.size());
      layout.slots.push_back(children->second << 32 | branch.channel);
      layout.slotCuts.push_back(branch.cut);
      if (isNew)
        llvm::append_range(nodes, branch.next);
    }
    mostSlots = std::max(mostSlots, nodes.size());
    return leaves;
  }

  double combine(double sofar, double weight) const {
    if (aggregate == "sum")
      return sofar + weight;
    return aggregate == "min" ? std::fmin(sofar, weight)
                              : std::fmax(sofar, weight);
  }

  LogicalResult addWeights(ArrayRef<int32_t> leaves) {
    const ArrayRef<int32_t> targets = op.getTargets();
    int32_t first = INT32_MAX;
    int32_t end = 0;
    for (const int32_t leaf : leaves) {
      for (const int32_t i : weightsOfLeaf[~leaf]) {
        first = std::min(first, targets[i]);
        end = std::max(end, targets[i] + 1);
      }
    }
    first = std::min(first, end);
    size_t start = layout.weights.size();
    const size_t size = start + leaves.size() * (end - first);
    if (size + layout.slots.size() + layout.testCuts.size() >
        ForestLayout::kMostEntries)
      return failure();
    layout.firstWeights.push_back(static_cast<int32_t>(start));
    layout.firstTargets.push_back(first);
    layout.widths.push_back(end - first);
    layout.weights.resize(size, aggregate == "sum" ? 0 : kNan);
    for (const int32_t leaf : leaves) {
      for (const int32_t i : weightsOfLeaf[~leaf]) {
        double &weight = layout.weights[start + targets[i] - first];
        weight = combine(weight, weights[i]);
      }
      start += end - first;
    }
    return success();
  }

  TreeEnsembleOp op;
  bool isSingle;
  StringRef aggregate;
  std::vector<double> weights;
  std::vector<SmallVector<int32_t, 2>> weightsOfLeaf;
  std::vector<Branch> branches;
  DenseMap<std::tuple<int32_t, int32_t, uint64_t>, int32_t> channels;
  /// Of one tree.
  size_t mostSlots = 0;
  ForestLayout layout;
};

} // namespace

FailureOr<ForestLayout> ForestLayout::of(TreeEnsembleOp op, size_t mostWhole,
                                         size_t mostExits) {
  Planner planner(op);
  for (const int32_t root : op.getRoots())
    if (failed(planner.addTree(root, mostWhole, mostExits)))
      return failure();
  return planner.finish();
}

} // namespace mlir::ai
