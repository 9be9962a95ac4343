// Kernels whose rows are dense bytes.
#pragma once

#include "kernels_neon/copy/end_writer.hpp"
#include "kernels_neon/copy/rows.hpp"
#include "kernels_neon/copy/store_order.hpp"

namespace weft::cpu::WEFT_ISA {

// Copied through `load` and `store`, the parts would pass through GCC's general registers on
// AArch64.
template <int Bytes>
WEFT_INLINE void copy_exactly(const std::byte* from, std::byte* to) {
  constexpr int kWidth = Bytes % kVectorBytes == 0 ? kVectorBytes : Bytes & -Bytes;
  using Part = typename Unaligned<kWidth>::Type;
  // All loads come first, so that NEON pairs them.
  Vector<std::uint8_t, kWidth> parts[Bytes / kWidth];
#pragma GCC unroll 16
  for (int i = 0; i < Bytes / kWidth; ++i) parts[i] = reinterpret_cast<const Part*>(from)[i];
#pragma GCC unroll 16
  for (int i = 0; i < Bytes / kWidth; ++i) reinterpret_cast<Part*>(to)[i] = parts[i];
}

WEFT_INLINE bool has_ends(const Block& block) {
  return kMergesStores && block.border->tail.bytes != 0;
}

template <class Body>
WEFT_INLINE void for_each_ended_row([[maybe_unused]] const Block& block,
                                    [[maybe_unused]] const Body& body) {
  if constexpr (kMergesStores) {
    const EndWriter<End::of_run()> head(block.border->head);
    const EndWriter<End::of_run()> tail(block.border->tail);
    for_each_row(block, [&](const std::byte* from, std::byte* to) {
      head.write(from, to);
      body(from, to);
      tail.write(from, to);
    });
  }
}

// Also writes the block's border, if it has one, while its cache lines are at hand.
template <class Body>
WEFT_INLINE void for_each_bordered_row(const Block& block, const Body& body) {
  if (has_ends(block)) return for_each_ended_row(block, body);
  const BorderWriter border(*block.border);
  for_each_row(block, [&](const std::byte* from, std::byte* to) {
    body(from, to);
    if (__builtin_expect(border.exists(), 0)) border.write(from, to);
  });
}

// For rows of a store or two. A layer of a few has no loop of its own, so that the output can be
// written in order.
template <class Body>
WEFT_INLINE void for_each_tiny_row(const Block& block, const Body& body) {
  constexpr int kTurn = 4;
  const Loop rows = block.rows;
  if (!kMergesStores || rows.extent > kTurn) return for_each_row<kTurn>(block, body);
  for_each_layer(block, [&](const std::byte* from, std::byte* to) {
#pragma GCC unroll 4
    for (int i = 1; i <= kTurn; ++i) {
      body(from, to);
      if (i == rows.extent) break;
      from = pinned(from + rows.from);
      to = pinned(to + rows.to);
    }
  });
}

// Between the ends of a run, stores are whole cache lines.
template <bool kLooksAhead = false>
[[gnu::flatten, gnu::noinline]] void copy_long_runs(const Block& block) {
  if constexpr (kFetchesRuns && !kLooksAhead) {
    if (block.ahead.extent != 0) return copy_long_runs<true>(block);
  }
  const std::int64_t tail = block.row.extent * block.row.to - kCacheLine;
  [[maybe_unused]] const Loop ahead = block.ahead;
  const auto copy_line = [=](const std::byte* from, std::byte* to) {
    if constexpr (kLooksAhead) {
      __builtin_prefetch(from + ahead.from);
      __builtin_prefetch(to + ahead.to);
    }
    copy_exactly<kCacheLine>(from, to);
  };
  for_each_bordered_row(block, [&](const std::byte* from, std::byte* to) {
    copy_line(from, to);
    std::int64_t at = kCacheLine - reinterpret_cast<std::uintptr_t>(to) % kCacheLine;
#pragma GCC unroll 2
    for (; at < tail; at += kCacheLine) copy_line(from + at, to + at);
    copy_line(from + tail, to + tail);
  });
}

// For runs of `Bytes` or a little more. To keep the code small, the longer leave a block that has a
// border to `copy_long_runs`.
template <int Bytes, class Body>
WEFT_INLINE void for_each_run(const Block& block, const Body& body) {
  if constexpr (Bytes < CopyKernels::kShortestBorderedRun) {
    const bool is_ended = Bytes >= CopyKernels::kShortestEndedRun && has_ends(block);
    is_ended ? for_each_ended_row(block, body) : for_each_tiny_row(block, body);
  } else if constexpr (Bytes < 2 * CopyKernels::kShortestBorderedRun) {
    for_each_bordered_row(block, body);
  } else if (block.border->unit != 0 || has_ends(block)) {
    copy_long_runs(block);
  } else {
    for_each_row(block, body);
  }
}

// Shorter than `Bytes`, in one store.
template <int Bytes>
[[gnu::flatten]] void copy_masked_runs(const Block& block) {
  const std::int64_t bytes = block.row.extent * block.row.to;
  for_each_row<4>(block, [bytes](const std::byte* from, std::byte* to) {
    store_masked(to, load_masked<Vector<std::uint8_t, Bytes>>(from, bytes), bytes);
  });
}

template <int Bytes>
[[gnu::flatten]] void copy_whole_runs(const Block& block) {
  for_each_run<Bytes>(block,
                      [](const std::byte* from, std::byte* to) { copy_exactly<Bytes>(from, to); });
}

// Longer than `Bytes` by `Tail` at most; that last piece overlaps the others. Pieces are narrow,
// because few of them are aligned.
template <int Bytes, int Piece, int Tail = Piece>
[[gnu::flatten]] void copy_ragged_runs(const Block& block) {
  const std::int64_t tail = block.row.extent * block.row.to - Tail;
  for_each_run<Bytes>(block, [tail](const std::byte* from, std::byte* to) {
#pragma GCC unroll 8
    for (int at = 0; at < Bytes; at += Piece) copy_exactly<Piece>(from + at, to + at);
    copy_exactly<Tail>(from + tail, to + tail);
  });
}

template <int Bytes = 1>
CopyKernel kernel_for_runs_of(std::int64_t bytes) {
  constexpr int kPiece = Bytes < 32 ? Bytes : 32;
  if constexpr (Bytes == CopyKernels::kLongestShortRun) {
    return bytes == Bytes ? copy_whole_runs<Bytes> : copy_long_runs<>;
  } else {
    if (bytes >= Bytes + kPiece) return kernel_for_runs_of<Bytes + kPiece>(bytes);
    if (bytes == Bytes) return copy_whole_runs<Bytes>;
    if constexpr (kHasMasks && Bytes == 16) {
      return copy_masked_runs<2 * Bytes>;
    } else if constexpr (Bytes >= 16 && Bytes <= 128) {
      if (bytes <= Bytes + kPiece / 4) return copy_ragged_runs<Bytes, kPiece, kPiece / 4>;
      return bytes <= Bytes + kPiece / 2 ? copy_ragged_runs<Bytes, kPiece, kPiece / 2>
                                         : copy_ragged_runs<Bytes, kPiece>;
    } else {
      return copy_ragged_runs<Bytes, kPiece>;
    }
  }
}

template <class T>
[[gnu::flatten]] void repeat_unit(const Block& block) {
  const std::int64_t length = block.row.extent;
  for_each_row(block, [length](const std::byte* from, std::byte* to) {
    const auto units = splat<Register<T>>(load<T>(from));
    for_each_vector<kLanesOf<Register<T>>>(length, [&](std::int64_t at, auto count) {
      store_first(to + at * sizeof(T), units, count);
    });
  });
}

}  // namespace weft::cpu::WEFT_ISA
