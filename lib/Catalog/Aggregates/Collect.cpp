#include "Define.h"
#include "plait/Support/Nested.h"

#include <algorithm>
#include <memory>

namespace plait::aggregates {
namespace {

/// Values of one morsel, side by side after this header; or some NULLs.
struct Segment {
  Segment *earlier;
  uint64_t morsel;
  uint32_t count;
  /// 0 for NULLs.
  uint16_t capacity;
  PhysicalType type;

  void *values() { return this + 1; }

  /// Makes one with this header. Null if memory ran out.
  static Segment *create(KernelContext &context, const Segment &header) {
    const size_t size =
        sizeof(Segment) + header.capacity * byteWidth(header.type);
    size_t padded = size + alignof(Segment) - 1;
    void *bytes = context.allocate(padded);
    return bytes ? new (std::align(alignof(Segment), size, bytes, padded))
                       Segment(header)
                 : nullptr;
  }
};

/// A chain of segments, so that merging needs no memory.
struct Collect {
  Segment *latest;
  Segment *earliest;

  static std::optional<LogicalType> resultType(Types types) {
    return LogicalType::list(types[0]);
  }

  bool update(AggregateContext &context, const Datum *arguments,
              ArgumentInfo info) {
    const PhysicalType type = info.type(0);
    const bool null = info.isNull(0);
    const bool continues = latest && latest->morsel == context.morsel;
    const bool fits =
        continues && (null ? latest->capacity == 0 && latest->count < UINT32_MAX
                           : latest->count < latest->capacity);
    if (!fits) {
      constexpr uint32_t kMostValues = 4096;
      // A group that filled its last segment is likely to have more to come.
      const uint16_t room =
          null ? 0 : std::min(latest ? 2 * latest->count : 1, kMostValues);
      Segment *added =
          Segment::create(context, {latest, context.morsel, 0, room, type});
      if (!added)
        return false;
      *this = {added, earliest ? earliest : added};
    }
    if (!null) {
      Datum value = arguments[0];
      if (!keepBytes(context, type, value))
        return false;
      value.store(type, latest->values(), latest->count);
    }
    ++latest->count;
    return true;
  }

  bool relocate(KernelContext &context) {
    for (Segment **link = &latest; *link; link = &earliest->earlier) {
      Segment &old = **link;
      old.capacity = std::min<uint32_t>(old.capacity, old.count);
      Segment *copy = Segment::create(context, old);
      if (!copy)
        return false;
      for (size_t i = 0; i < old.capacity; ++i) {
        Datum value = Datum::load(old.type, old.values(), i);
        if (!keepBytes(context, old.type, value))
          return false;
        value.store(old.type, copy->values(), i);
      }
      earliest = *link = copy;
    }
    return true;
  }

  void merge(const Collect &later) {
    if (!later.latest)
      return;
    later.earliest->earlier = latest;
    *this = {later.latest, earliest ? earliest : later.earliest};
  }

  KernelStatus finish(KernelContext &context, LogicalType type,
                      Datum &result) const try {
    if (!latest)
      return KernelStatus::Null;
    result = Datum::of(StringView(writeList(type)));
    return keepBytes(context, PhysicalType::String, result)
               ? KernelStatus::Done
               : KernelStatus::Failed;
  } catch (const std::exception &error) {
    context.fail(error.what());
    return KernelStatus::Failed;
  }

  /// The bytes last until this thread's next call.
  std::string_view writeList(LogicalType type) const {
    thread_local std::vector<Segment *> segments;
    segments.clear();
    for (Segment *segment = latest; segment; segment = segment->earlier)
      segments.push_back(segment);
    std::ranges::reverse(segments);
    if (!std::ranges::is_sorted(segments, {}, &Segment::morsel))
      std::ranges::stable_sort(segments, {}, &Segment::morsel);

    thread_local NestedWriter list;
    list.start(type);
    const PhysicalType element = type.element().physical();
    for (Segment *segment : segments) {
      if (segment->capacity > 0 && element != PhysicalType::String) {
        list.addPacked(segment->values(), segment->count);
        continue;
      }
      const auto *texts = static_cast<const StringView *>(segment->values());
      for (size_t i = 0; i < segment->count; ++i)
        segment->capacity == 0 ? list.add(Item())
                               : list.addText(texts[i].view());
    }
    return list.finish();
  }
};

} // namespace

Aggregate defineCollect() {
  return define<Collect>("collect", 1, /*mergeConsumes=*/true);
}

} // namespace plait::aggregates
