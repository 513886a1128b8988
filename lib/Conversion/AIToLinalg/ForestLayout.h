#pragma once

#include "plait/Dialect/AI/IR/AI.h"

namespace mlir::ai {

/// The tables from which generated code evaluates an `ai.tree_ensemble`.
///
/// Every test is made `channel >= cut`, which a NaN fails. A *channel* is a
/// feature, or its negation if NaN is to go the other way. For `==` it is 1 or
/// -1, by whether the feature has some value.
///
/// The top of a tree, its *crown*, is evaluated without a jump. Each way out of
/// the crown is a bit, from left to right. A row that passes a test goes right,
/// so it loses the bits on that test's left; the first bit left is its exit.
/// That takes a comparison for each branch, but serves all SIMD lanes at once.
/// Below the crown, each row walks down *slots*, in which siblings are
/// adjacent.
struct ForestLayout {
  static constexpr int32_t kWordBits = 32;
  static constexpr size_t kMostEntries = size_t{1} << 27;

  /// Trees of at most `mostWhole` leaves are all crown. Others have a crown of
  /// `mostExits`. Fails if the tables would be too large.
  static FailureOr<ForestLayout> of(TreeEnsembleOp op, size_t mostWhole,
                                    size_t mostExits);

  // For each channel.
  std::vector<int32_t> features;
  std::vector<double> signs;
  /// NaN for a channel that tests no equality.
  std::vector<double> members;

  // For each tree. The first has one more entry.
  std::vector<int32_t> firstWords{0};
  /// Where the slots of its exits start; -1 if the exits are all leaves.
  std::vector<int32_t> firstSlots;
  /// Each of its leaves has a weight for `widths` targets from `firstTargets`.
  std::vector<int32_t> firstWeights, firstTargets, widths;

  /// For each word of a crown's bits, and one more: where its tests start.
  std::vector<int32_t> firstTests{0};

  // For each test of a word. The first exit is the highest bit.
  std::vector<int32_t> testChannels, testKeeps;
  std::vector<double> testCuts;

  /// A leaf has -1 in its high half, and its number within the tree in the low.
  /// A branch has its children's slot, counted from the tree's first, in the
  /// high half and its channel in the low. But if `channelBits` is set, the
  /// channel lies in so many low bits of the high half, and the low half is the
  /// cut, which saves a load.
  std::vector<int64_t> slots;
  std::optional<int32_t> channelBits;
  /// For each slot, unless they hold them.
  std::vector<double> slotCuts;

  /// NaN where a leaf has none, unless they are summed.
  std::vector<double> weights;
};

} // namespace mlir::ai
