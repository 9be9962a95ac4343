// Kernels for any short pattern: reversals, strided reads, small pixels and short rows.
#pragma once

#include <utility>

#include "compute/arithmetic.hpp"
#include "kernels_neon/copy/rows.hpp"
#include "kernels_neon/copy/store_order.hpp"
#include "kernels_neon/simd/table.hpp"

namespace weft::cpu::WEFT_ISA {

template <class V>
inline constexpr bool kMaskedShuffle = kHasMasks && kLanesOf<V> == kVectorBytes;

// These costs were measured on Zen 3.
template <class V>
inline constexpr double kWindowCost = kMaskedShuffle<V>     ? 0
                                      : kTableBytes<V> > 16 ? 2.5
                                                            : 0.75;

template <class V>
inline constexpr double kOverhangCost = kInHalves<V> ? 0.1 : 0;

// See store_order.hpp. A wide store takes part of that time anyway.
template <class V>
inline constexpr double kSplitWordCost = kInHalves<V>    ? 1.5
                                         : kMergesStores ? 3
                                                         : 0;

// A pattern, in registers.
template <class V, int Windows, int Stores>
class Shuffler {
 public:
  WEFT_INLINE explicit Shuffler(const Pattern& pattern)
      : last_lanes_(pattern.last_window_bytes / sizeof(LaneOf<V>)) {
#pragma GCC unroll 6
    for (int i = 0; i < Windows; ++i)
      windows_[i] = i == 0 ? 0 : pattern.offsets[i] - pattern.offsets[0];
#pragma GCC unroll 6
    for (int i = 0; i < Stores; ++i) {
      const Pattern::Store& one = pattern.stores[i];
      offsets_[i] = i == 0 ? 0 : one.offset - pattern.stores[0].offset;
      bytes_[i] = one.bytes;
      indices_[i] = convert<LaneOf<V>>(load<Vector<std::uint8_t, kLanesOf<V>>>(one.indices));
      if (Windows > kFirstTable) later_[i] = load<V>(one.later);
    }
    Vector<std::uint64_t, sizeof(V) / 8> fill{};
    if (kMaskedShuffle<V>) fill[sizeof(V) / 8 - 1] = pattern.fill;
    fill_ = bit_cast<V>(fill);
  }

  WEFT_INLINE void prefetch(const std::byte* from, const std::byte* to, const Loop& ahead) const {
    prefetch_each(pinned(from + ahead.from), windows_);
    prefetch_each(pinned(to + ahead.to), offsets_);
  }

  // Unless `kExact`, it reads and writes whole vectors.
  template <bool kExact>
  WEFT_INLINE void shuffle(const std::byte* from, std::byte* to) const {
    V table[Windows];
#pragma GCC unroll 6
    for (int i = 0; i < Windows; ++i) {
      const bool partial = kExact && i == Windows - 1 && (kMaskedShuffle<V> || Windows == 1);
      table[i] = partial ? load_first<V>(from + windows_[i], last_lanes_) | fill_
                         : load_table<V>(from + windows_[i]);
    }
#pragma GCC unroll 6
    for (int i = 0; i < Stores; ++i) {
      V picked = lookup<kFirstTable>(table, indices_[i]);
      if constexpr (Windows > kFirstTable) {
        picked = select_bits(
            later_[i], lookup<Windows - kFirstTable>(table + kFirstTable, indices_[i]), picked);
      }
      kExact ? store_bytes(to + offsets_[i], picked, bytes_[i]) : store(to + offsets_[i], picked);
    }
  }

 private:
  static constexpr int kFirstTable =
      Windows < Shuffle::kTableWindows || !kMaskedShuffle<V> ? Windows : Shuffle::kTableWindows;

  std::int64_t last_lanes_;
  std::int64_t windows_[Windows];
  std::int64_t offsets_[Stores];
  std::uint64_t bytes_[Stores];
  V indices_[Stores];
  V later_[Stores];
  V fill_;
};

// Without masks, what a whole vector has beyond the pattern falls within the neighbouring steps. So
// only the ends of a row need partial loads and stores. Rows are often too short to afford a test
// for `kLooksAhead`.
template <class V, int Windows, int Stores, bool kLooksAhead = false>
[[gnu::flatten, gnu::noinline]] void shuffle_rows(const Block& given) {
  constexpr bool kMasked = kMaskedShuffle<V>;
  if constexpr (kMasked && !kLooksAhead) {
    if (given.ahead.extent != 0) return shuffle_rows<V, Windows, Stores, true>(given);
  }
  constexpr int kTurns = kMasked || Stores > 1 ? 1 : kCacheLine / sizeof(V);
  const Pattern& pattern = *given.pattern;
  const Shuffler<V, Windows, Stores> shuffler(pattern);
  const BorderWriter border(*given.border);
  const std::int64_t first_window = pattern.offsets[0];
  const std::int64_t first_store = pattern.stores[0].offset;
  Block block = given;
  block.from += first_window;
  block.to += first_store;
  std::int64_t steps = pattern.steps;
  // Rows of one shuffle each take the innermost loop.
  if (kMasked && steps == block.row.extent && !border.exists()) {
    block = {block.from, block.to, block.rows, block.layers, {}, nullptr, nullptr, block.ahead};
    steps = 1;
  }
  const std::int64_t last = block.row.extent - steps;
  const Loop turn = block.row.by(steps, ceil_div(last, steps));
  const Loop to_last = block.row.by(last, 1);
  // Hardware prefetchers lose track of rows that are read backwards, so each row fetches the next.
  const bool fetches = Stores == 1 && turn.from < 0;
  const std::int64_t mirror = block.rows.from + to_last.from;
  for_each_row(block, [&](const std::byte* from, std::byte* to) {
    const std::byte* source = from;
    std::byte* target = to;
    std::int64_t left = pinned(turn.extent);
    if (!kMasked && Windows == 1 && turn.from < 0 && left != 0) {
      shuffler.template shuffle<true>(source, target);
      source += turn.from;
      target += turn.to;
      --left;
    }
    const auto do_turn = [&]() WEFT_INLINE_LAMBDA {
      if constexpr (kLooksAhead) shuffler.prefetch(pinned(source), pinned(target), block.ahead);
      shuffler.template shuffle<kMasked>(source, target);
      source = pinned(source + turn.from);
      target = pinned(target + turn.to);
    };
    for (; left >= kTurns; left -= kTurns) {
      if (fetches) __builtin_prefetch(from + mirror + (from - source));
#pragma GCC unroll 4
      for (int i = 0; i < kTurns; ++i) do_turn();
    }
    if (kTurns == 2 && left != 0) do_turn();
    for (; kTurns > 2 && left != 0; --left) do_turn();
    if (fetches) __builtin_prefetch(from + mirror + (from - source));
    source = pinned(from + to_last.from);
    target = pinned(to + to_last.to);
    if constexpr (kLooksAhead) shuffler.prefetch(source, target, block.ahead);
    shuffler.template shuffle<true>(source, target);
    if (Shuffle::takes_border(Windows, Stores) && __builtin_expect(border.exists(), 0)) {
      border.write(from - first_window, to - first_store);
    }
  });
}

// Lopsided shapes are slow or rare, and not worth their code.
template <class V>
constexpr bool is_worth_a_kernel(int windows, int stores) {
  constexpr int kTable = Shuffle::kTableWindows;
  if (kMaskedShuffle<V>) return windows > kTable ? stores >= 4 : stores <= 4 || windows > 1;
  if (kInHalves<V>) return windows > 1 && stores <= (windows > kTable ? 1 : 2);
  return windows <= kTable && stores <= Shuffle::kMostUnmaskedStores;
}

template <class V, int Windows, int Stores>
constexpr CopyKernel shuffle_kernel() {
  if constexpr (is_worth_a_kernel<V>(Windows, Stores)) return shuffle_rows<V, Windows, Stores>;
  return nullptr;
}

template <class V>
constexpr Shuffle shuffle_kernels() {
  Shuffle shuffle{};
  if constexpr (kHasLookup) {
    constexpr int kStores = Pattern::kMaxStores;
    shuffle = {sizeof(LaneOf<V>), sizeof(V),        kTableBytes<V>,    kMaskedShuffle<V>,
               kWindowCost<V>,    kOverhangCost<V>, kSplitWordCost<V>, {}};
    [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) {
      ((shuffle.kernels[kIndex / kStores][kIndex % kStores] =
            shuffle_kernel<V, kIndex / kStores + 1, kIndex % kStores + 1>()),
       ...);
    }(std::make_integer_sequence<int, Pattern::kMaxWindows * kStores>{});
  }
  return shuffle;
}

}  // namespace weft::cpu::WEFT_ISA
