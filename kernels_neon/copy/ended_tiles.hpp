// Packed tiles for AVX2. A row's borders, and the few steps that whole tiles leave over, are its
// ends. Each plane's stores follow each other in memory, so that the processor can merge them.
#pragma once

#include "kernels_neon/copy/end_writer.hpp"
#include "kernels_neon/copy/records.hpp"
#include "kernels_neon/copy/rows.hpp"

namespace weft::cpu::WEFT_ISA {

template <class V, int Ways>
[[gnu::flatten]] void interleave_ended(const Block& block) {
  constexpr std::int64_t kUnit = sizeof(LaneOf<V>);
  const EndWriter<End::of_records(Ways)> head(block.border->head);
  const EndWriter<End::of_records(Ways)> tail(block.border->tail);
  const std::int64_t last = block.row.extent * kUnit - sizeof(V);
  std::int64_t planes[Ways];
#pragma GCC unroll 4
  for (int i = 0; i < Ways; ++i) planes[i] = i == 0 ? 0 : block.pattern->offsets[i];
  const auto do_tile = [&](const std::byte* source, std::byte* target) {
    V v[Ways];
#pragma GCC unroll 4
    for (int i = 0; i < Ways; ++i) v[i] = load<V>(source + planes[i]);
    store_records(target, v);
  };
  for_each_row(block, [&](const std::byte* from, std::byte* to) {
    head.write(from, to);
    const std::byte* source = from;
    const std::byte* const end = pinned(from + last);
    for (std::byte* target = to; source < end; source += sizeof(V), target += Ways * sizeof(V)) {
      do_tile(source = pinned(source), target = pinned(target));
    }
    do_tile(end, pinned(to + Ways * last));
    tail.write(from, to);
  });
}

// De-interleaves two tiles at a time. A row finishes with `Count` of them, one or two.
template <class V, int Ways, int Count>
class Splitter {
 public:
  WEFT_INLINE explicit Splitter(const Block& block)
      : head_(block.border->head),
        tail_(block.border->tail),
        last_(block.row.extent * kUnit - kBytes),
        apart_(last_ % (2 * kBytes)) {
#pragma GCC unroll 4
    for (int i = 0; i < Ways; ++i) planes_[i] = i == 0 ? 0 : block.pattern->offsets[i];
  }

  WEFT_INLINE void split(const Block& block) const {
    if (last_ <= kBytes && head_.exists()) {
      for_each_row(block, [&](const std::byte* from, std::byte* to) WEFT_INLINE_LAMBDA {
        write<Count, true, true>(from, to, from, to, apart_);
      });
    } else {
      for_each_row(block, [&](const std::byte* from, std::byte* to)
                              WEFT_INLINE_LAMBDA { split_row(from, to); });
    }
  }

 private:
  static constexpr std::int64_t kUnit = sizeof(LaneOf<V>);
  static constexpr std::int64_t kBytes = sizeof(V);
  using Writer = EndWriter<End::of_planes(Ways, kUnit)>;

  WEFT_INLINE void split_row(const std::byte* from, std::byte* to) const {
    const std::byte* source = from;
    std::byte* target = to;
    if (head_.exists()) write<0, true, false>(from, to, source, target, 0);
    for (std::byte* const end = pinned(to + last_ - kBytes); target < end;) {
      write<2, false, false>(from, to, source, target, kBytes);
      source = pinned(source + 2 * Ways * kBytes);
      target = pinned(target + 2 * kBytes);
    }
    if (Count == 1) {
      source = pinned(from + Ways * last_);
      target = pinned(to + last_);
    }
    // GCC would begin the loads that both share before the branch, and then split them in two.
    tail_.exists() ? write<Count, false, true>(from, to, unrelated(source), target, apart_)
                   : write<Count, false, false>(from, to, source, target, apart_);
  }

  // The ends of the row at `from` and `to`, around some tiles that lie `apart` in the planes.
  template <int Tiles, bool kHead, bool kTail>
  WEFT_INLINE void write(const std::byte* from, std::byte* to, const std::byte* source,
                         std::byte* target, std::int64_t apart) const {
    V first[Ways];
    V second[Ways];
    const auto head = head_.pick(from);
    if constexpr (Tiles > 0) load_records(source, first);
    if constexpr (Tiles > 1) load_records(source + Ways * apart, second);
    const auto tail = tail_.pick(from);
    std::byte* const head_target = pinned(head_.target(to));
    std::byte* const tail_target = pinned(tail_.target(to));
#pragma GCC unroll 4
    for (int i = 0; i < Ways; ++i) {
      if constexpr (kHead) store(head_target + planes_[i], Writer::piece(head, i));
      if constexpr (Tiles > 0) store(target + planes_[i], first[i]);
      if constexpr (Tiles > 1) store(pinned(target + apart) + planes_[i], second[i]);
      if constexpr (kTail) store(tail_target + planes_[i], Writer::piece(tail, i));
    }
  }

  Writer head_;
  Writer tail_;
  std::int64_t last_;  // Where the last tile starts in each plane.
  std::int64_t apart_;
  std::int64_t planes_[Ways];
};

template <class V, int Ways>
[[gnu::flatten]] void deinterleave_ended(const Block& block) {
  const bool is_even = (block.row.extent - 1) / kLanesOf<V> % 2 == 1;
  is_even ? Splitter<V, Ways, 2>(block).split(block) : Splitter<V, Ways, 1>(block).split(block);
}

}  // namespace weft::cpu::WEFT_ISA
