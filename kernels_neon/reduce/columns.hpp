// The loop over columns, where neighbouring elements belong to neighbouring totals; once for every
// algebra `A`.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/cache_line.hpp"
#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/reduce/algebra.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

// Rows that are read side by side.
struct Band {
  std::int64_t first;
  std::int64_t rows;
  std::int64_t stride;
};

// Where the order is free, a band's rows lie far apart and the next band takes the row after each,
// so that they are a few long streams.
template <class A>
WEFT_INLINE Band band_of(const ReduceBlock& block, std::int64_t height, std::int64_t bands,
                         std::int64_t index) {
  if constexpr (A::kOrdered) {
    const std::int64_t left = block.length - index * height;
    return {index * height, left < height ? left : height, block.stride};
  } else {
    const bool reaches = index + (height - 1) * bands < block.length;
    return {index, reaches ? height : height - 1, bands * block.stride};
  }
}

// Adds a band of rows to `Chains` neighbouring states. If they are fewer than `kChains`, the last
// vector may reach past the input.
template <int Chains, class A>
WEFT_INLINE void sweep_columns(const A& algebra, const ReduceBlock& block,
                               const typename A::Element* data, Band band,
                               typename A::State* saved) {
  typename A::State states[Chains];
#pragma GCC unroll 4
  for (int i = 0; i < Chains; ++i) states[i] = band.first == 0 ? A::start() : saved[i];
  auto position = splat<typename A::Counts>(band.first);
  for (std::int64_t row = band.rows; row != 0; --row, data += band.stride, position += 1) {
    prefetch_after<Chains>(block.prefetch, [&](int i) { return data + i * A::kStep; });
#pragma GCC unroll 4
    for (int i = 0; i < Chains; ++i) {
      const auto* elements = data + i * A::kStep;
      if (Chains < kChains && i == Chains - 1) elements = loadable(elements, block.end);
      states[i] = A::add(states[i], term_at(algebra, elements), position);
    }
  }
#pragma GCC unroll 4
  for (int i = 0; i < Chains; ++i) saved[i] = states[i];
}

// The same for a band of `kStreams` rows, and an even number of vectors. Each row has instructions
// of its own, whose loads the hardware's prefetchers can then follow.
template <class A>
WEFT_INLINE void sweep_streams(const A& algebra, const ReduceBlock& block,
                               const typename A::Element* data, Band band, typename A::State* saved,
                               std::int64_t vectors) {
  // Of a row, in one turn.
  constexpr int kLines = ceil_div(2 * sizeof(typename A::Elements), kCacheLine);
  const auto first = splat<typename A::Counts>(band.first);
  for (const auto* const end = saved + vectors; saved != end; saved += 2, data += 2 * A::kStep) {
    typename A::State left = A::start();
    typename A::State right = A::start();
    if (band.first != 0) [[likely]] {
      left = saved[0];
      right = saved[1];
    }
    prefetch_after<kStreams * kLines>(block.prefetch, [&](int i) {
      return data + i / kLines * band.stride + i % kLines * A::kStep;
    });
#pragma GCC unroll 4
    for (int row = 0; row < kStreams; ++row) {
      const auto position = first + static_cast<LaneOf<typename A::Counts>>(row);
      // Both loads come first, so that NEON pairs them.
      const auto* const pair = data + row * band.stride;
      const auto left_term = term_at(algebra, pair);
      const auto right_term = term_at(algebra, pair + A::kStep);
      left = A::add(left, left_term, position);
      right = A::add(right, right_term, position);
    }
    saved[0] = left;
    saved[1] = right;
  }
}

// The last `vectors` of a band, which are `Chains + 1` at most.
template <int Chains, class A>
WEFT_INLINE void sweep_rest(const A& algebra, const ReduceBlock& block,
                            const typename A::Element* data, Band band, typename A::State* saved,
                            std::int64_t vectors) {
  const int taken = vectors >= Chains ? Chains : 0;
  if (taken > 0) sweep_columns<Chains>(algebra, block, data, band, saved);
  if constexpr (Chains > 1) {
    sweep_rest<Chains - 1>(algebra, block, data + taken * A::kStep, band, saved + taken,
                           vectors - taken);
  }
}

template <class A>
WEFT_INLINE void sweep_matrix(const A& algebra, const ReduceBlock& block, std::int64_t height,
                              std::int64_t bands, const typename A::Element* data,
                              typename A::State* states) {
  const std::int64_t vectors = ceil_div(block.width, A::kStep);
  const std::int64_t reach =
      (block.stride > 0 ? (block.length - 1) * block.stride : 0) + vectors * A::kStep;
  const std::int64_t unguarded =
      can_read(data, reach, block.end) ? vectors : block.width / A::kStep;
  for (std::int64_t index = 0; index < bands; ++index) {
    const Band band = band_of<A>(block, height, bands, index);
    const auto* top = data + band.first * block.stride;
    std::int64_t v = 0;
    if (band.rows == kStreams) {
      v = unguarded & -2;
      sweep_streams(algebra, block, top, band, states, v);
    }
    for (; v + kChains <= unguarded; v += kChains) {
      sweep_columns<kChains>(algebra, block, top + v * A::kStep, band, states + v);
    }
    sweep_rest<kChains - 1>(algebra, block, top + v * A::kStep, band, states + v, vectors - v);
  }
}

// Register number `Part` of the totals of a state's lanes `First`, `First + Stride` and so on.
template <class A, int Part, int First = 0, int Stride = 1>
WEFT_INLINE typename A::Totals in_order(typename A::State state, int index_shift) {
  if constexpr (Stride == A::kPieces) {
    return A::template totals<First>(state, {index_shift, typename A::Counts{}});
  } else {
    constexpr int kLanes = kLanesOf<typename A::Totals>;
    return permute<Zipped<kLanes, kLanes, 1, Part % 2>>(
        in_order<A, Part / 2, First, 2 * Stride>(state, index_shift),
        in_order<A, Part / 2, First + Stride, 2 * Stride>(state, index_shift));
  }
}

template <class A, int Part = 0>
WEFT_INLINE void store_totals(typename A::State state, const ReduceBlock& block,
                              typename A::Total* to) {
  store(to, A::later(in_order<A, Part>(state, block.index_shift), block.first));
  if constexpr (Part + 1 < A::kPieces) {
    store_totals<A, Part + 1>(state, block, to + kLanesOf<typename A::Totals>);
  }
}

template <class A>
void reduce_columns(const ReduceParameters& parameters, const ReduceBlock& given, void* totals) {
  const A algebra(parameters);
  const ReduceBlock block = given;
  const bool one_band = block.width <= kChains * A::kStep || block.length <= block.band_rows;
  const std::int64_t bands = one_band ? 1 : ceil_div(block.length, block.band_rows);
  const std::int64_t height = ceil_div(block.length, bands);
  for (std::int64_t matrix = 0; matrix < block.count; ++matrix) {
    const auto* data = static_cast<const typename A::Element*>(block.data) + matrix * block.pitch;
    auto* const to = static_cast<typename A::Total*>(totals) + matrix * block.width;
    // States that are totals already need no copy.
    const bool in_place = std::is_same_v<typename A::State, typename A::Totals> &&
                          reinterpret_cast<std::uintptr_t>(to) % kVectorBytes == 0;
    auto* const states = static_cast<typename A::State*>(in_place ? to : block.states);
    sweep_matrix(algebra, block, height, bands, data, states);
    if (in_place) continue;
#pragma GCC unroll 2
    for (std::int64_t v = 0; v * A::kStep < block.width; ++v) {
      store_totals<A>(states[v], block, to + v * A::kStep);
    }
  }
}

}  // namespace weft::cpu::WEFT_ISA::reduction
