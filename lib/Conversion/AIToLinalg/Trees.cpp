#include "ForestLayout.h"
#include "Lowering.h"
#include "plait/Dialect/AI/Builder/Updates.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <cmath>

namespace mlir::ai {
namespace {

/// Writes the loops that read a `ForestLayout`. Their size does not depend on
/// the forest's.
class ForestWriter {
public:
  ForestWriter(TensorBuilder &t, TreeEnsembleOp op, const ForestLayout &layout)
      : t(t), layout(layout), x(Tensor::of(op.getInput())),
        shape(op.getType().getShape()), aggregate(op.getAggregate()) {}

  Tensor write() {
    const Tensor start =
        t.fill({x.element, shape}, aggregate == "sum" ? 0 : NAN);
    Tensor totals =
        update(t, start, shape[0], [&](Scalar row, const Tensor &sofar) {
          channels = channelsOf(row);
          return update(t, sofar, std::ssize(layout.widths),
                        [&](Scalar tree, const Tensor &sums) {
                          return addLeaf(sums, row, tree, findLeaf(tree));
                        });
        });
    if (aggregate == "sum")
      return totals;
    return t.map(totals, [](Scalar e) { return select(isNaN(e), 0, e); });
  }

private:
  /// Reads a table.
  template <typename T>
  Scalar at(const std::vector<T> &table, const Scalar &index) {
    const Element stored = std::is_same_v<T, double> ? Element::Float64
                           : sizeof(T) == 8          ? Element::Int64
                                                     : Element::Int32;
    const Element element = isFloat(stored) ? x.element : stored;
    Tensor &tensor = tables[&table];
    if (!tensor) {
      const OpBuilder::InsertionGuard guard(t.b);
      t.b.setInsertionPointAfterValue(x.value);
      const ArrayType type = {element, {std::ssize(table)}};
      const std::vector<float> singles(
          table.begin(), element == stored ? table.begin() : table.end());
      tensor = t.constant(element == stored ? Array{type, table.data()}
                                            : Array{type, singles.data()});
    }
    return t.at(tensor, index);
  }

  /// Loops from `starts[index]` to before the next start.
  Scalar overRange(const std::vector<int32_t> &starts, const Scalar &index,
                   const Scalar &initial,
                   function_ref<Scalar(Scalar, Scalar, Scalar)> step) {
    const Scalar first = at(starts, index).to(Element::Int64);
    const Scalar end = at(starts, index + 1).to(Element::Int64);
    return t.loop(end - first, initial, [&](Scalar i, ArrayRef<Scalar> state) {
      return Scalars{step(first + i, i, state[0])};
    })[0];
  }

  Tensor channelsOf(const Scalar &row) {
    const bool testsEquality = !llvm::all_of(
        layout.members, [](double member) { return std::isnan(member); });
    return t.generate({std::ssize(layout.features)}, [&](Position channel) {
      Scalar value = t.at(x, {row, at(layout.features, channel[0])});
      if (testsEquality) {
        const Scalar member = at(layout.members, channel[0]);
        value = select(~(isNaN(member) | isNaN(value)),
                       select(value == member, value.like(1), -1), value);
      }
      return value * at(layout.signs, channel[0]);
    });
  }

  Scalar leaveCrown(const Scalar &tree) {
    const auto applyTest = [&](Scalar test, Scalar, Scalar open) {
      const Scalar value = t.at(channels, at(layout.testChannels, test));
      return select(value >= at(layout.testCuts, test),
                    open & at(layout.testKeeps, test), open);
    };
    const auto addWord = [&](Scalar word, Scalar place, Scalar exit) {
      const Scalar open = overRange(layout.firstTests, word,
                                    t.number(-1, Element::Int32), applyTest);
      const Scalar before = place.to(Element::Int32) * ForestLayout::kWordBits;
      return select(exit == before,
                    exit + open.apply<math::CountLeadingZerosOp>(), exit);
    };
    return overRange(layout.firstWords, tree, t.number(0, Element::Int32),
                     addWord);
  }

  static Scalar lowHalf(const Scalar &slot) { return slot.to(Element::Int32); }
  static Scalar highHalf(const Scalar &slot) {
    return lowHalf(slot.apply<arith::ShRUIOp>(32));
  }

  /// The slot after a branch's, counted from the tree's first.
  Scalar step(const Scalar &position, const Scalar &low, const Scalar &high) {
    if (!layout.channelBits)
      return high + (t.at(channels, low) >= at(layout.slotCuts, position))
                        .to(Element::Int32);
    const Scalar cut(t.b,
                     arith::BitcastOp::create(t.b, t.b.getF32Type(), low.value),
                     Element::Float32);
    const Scalar value =
        t.at(channels, high & ((1 << *layout.channelBits) - 1));
    return high.apply<arith::ShRUIOp>(*layout.channelBits) +
           (value >= cut).to(Element::Int32);
  }

  Scalar walk(const Scalar &firstSlot, const Scalar &exit) {
    const Type i32 = t.b.getI32Type();
    const Location loc = t.b.getLoc();
    const auto scalar = [&](Value v) { return Scalar(t.b, v, Element::Int32); };
    const Value start = (firstSlot + exit).value;
    auto loop = scf::WhileOp::create(t.b, TypeRange{i32, i32, i32}, start);

    Block *read = t.b.createBlock(&loop.getBefore(), {}, i32, loc);
    const Scalar slot = at(layout.slots, scalar(read->getArgument(0)));
    const Scalar low = lowHalf(slot);
    const Scalar high = highHalf(slot);
    scf::ConditionOp::create(t.b, (high >= 0).value,
                             {read->getArgument(0), low.value, high.value});

    Block *next =
        t.b.createBlock(&loop.getAfter(), {}, {i32, i32, i32}, {loc, loc, loc});
    scf::YieldOp::create(t.b, (firstSlot + step(scalar(next->getArgument(0)),
                                                scalar(next->getArgument(1)),
                                                scalar(next->getArgument(2))))
                                  .value);
    t.b.setInsertionPointAfter(loop);
    return scalar(loop.getResult(1));
  }

  /// Its number within the tree.
  Scalar findLeaf(const Scalar &tree) {
    const Scalar exit = leaveCrown(tree);
    if (layout.slots.empty())
      return exit;
    const Scalar firstSlot = at(layout.firstSlots, tree);
    return t.when(firstSlot >= 0, [&] { return walk(firstSlot, exit); }, exit);
  }

  Tensor addLeaf(const Tensor &totals, const Scalar &row, const Scalar &tree,
                 const Scalar &leaf) {
    const Scalar width = at(layout.widths, tree);
    const Scalar first = at(layout.firstWeights, tree) + leaf * width;
    return update(t, totals, width, [&](Scalar i, const Tensor &sums) {
      const Scalar offset = i.to(Element::Int32);
      const Scalars place = {row, at(layout.firstTargets, tree) + offset};
      const Scalar sofar = t.at(sums, place);
      const Scalar weight = at(layout.weights, first + offset);
      return insert(t, sums, place,
                    aggregate == "sum" ? sofar + weight
                    : aggregate == "min"
                        ? sofar.apply<arith::MinNumFOp>(weight)
                        : sofar.apply<arith::MaxNumFOp>(weight));
    });
  }

  TensorBuilder &t;
  const ForestLayout &layout;
  Tensor x;
  Shape shape;
  StringRef aggregate;
  DenseMap<const void *, Tensor> tables;
  /// Of the current row.
  Tensor channels;
};

} // namespace

Tensor lower(TensorBuilder &t, TreeEnsembleOp op) {
  // In lanes, a step of a walk costs as much as some 60 tests of a crown.
  const bool inLanes = hasLanes(op);
  const FailureOr<ForestLayout> layout =
      ForestLayout::of(op, /*mostWhole=*/inLanes ? 512 : 1,
                       /*mostExits=*/inLanes ? 128 : 1);
  if (succeeded(layout))
    return ForestWriter(t, op, *layout).write();
  t.error() << "the trees are too large: their nodes and weights may number "
            << ForestLayout::kMostEntries;
  return {};
}

Tensor lower(TensorBuilder &t, FillMissingOp op) {
  return t.map(Tensor::of(op.getInput()), Tensor::of(op.getFills()),
               [](Scalar e, Scalar fill) { return select(isNaN(e), fill, e); });
}

} // namespace mlir::ai
