// The loop over columns, where neighbouring elements belong to neighbouring totals; once for every
// algebra `A`.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/copy/zip.hpp"
#include "kernels_neon/reduce/algebra.hpp"
#include "kernels_neon/reduce/streams.hpp"
#include "kernels_neon/simd/steering.hpp"

namespace weft::cpu::WEFT_ISA::reduction {

// Rows that are read side by side.
struct Band {
  std::int64_t first;
  std::int64_t rows;
};

// Adds a band of adjacent rows to `Chains` neighbouring states. A single vector may reach past
// the input.
template <int Chains, class A>
WEFT_INLINE void sweep_columns(const A& algebra, const ReduceBlock& block,
                               const typename A::Element* data, Band band,
                               typename A::State* saved) {
  typename A::State states[Chains];
#pragma GCC unroll 4
  for (int i = 0; i < Chains; ++i) states[i] = band.first == 0 ? A::start() : saved[i];
  auto position = splat<typename A::Counts>(band.first);
  const auto sweep = [&](auto fetches) WEFT_INLINE_LAMBDA {
    for (std::int64_t row = band.rows; row != 0; --row, data += block.stride, position += 1) {
      if constexpr (fetches) {
        prefetch_lines<Chains * sizeof(typename A::Elements)>(reinterpret_cast<const char*>(data) +
                                                              block.prefetch);
      }
#pragma GCC unroll 4
      for (int i = 0; i < Chains; ++i) {
        const auto* elements = Chains == 1 ? loadable(data, block.end) : data + i * A::kStep;
        states[i] = A::add(states[i], term_at(algebra, elements), position);
      }
    }
  };
  // On Zen 3, a branch in the loop costs up to a tenth, and so does prefetching 0 bytes ahead.
  constexpr bool kCanFetch = kIsa == Isa::AVX2 || kIsa == Isa::AVX512;
  if (kCanFetch && block.prefetch != 0) {
    sweep(std::bool_constant<kCanFetch>{});
  } else {
    sweep(std::false_type{});
  }
#pragma GCC unroll 4
  for (int i = 0; i < Chains; ++i) saved[i] = states[i];
}

// A matrix's rows from `first` on, in bands.
template <class A>
WEFT_INLINE void sweep_bands(const A& algebra, const ReduceBlock& block,
                             const typename A::Element* data, std::int64_t first,
                             typename A::State* states) {
  const std::int64_t vectors = ceil_div(block.width, A::kStep);
  const std::int64_t unguarded = can_read_rows(block, data, block.length, vectors * A::kStep)
                                     ? vectors
                                     : block.width / A::kStep;
  do {
    const std::int64_t left = block.length - first;
    const Band band{first, left < block.band_rows ? left : block.band_rows};
    const auto* top = data + first * block.stride;
    std::int64_t v = 0;
    for (; v + kChains <= unguarded; v += kChains) {
      sweep_columns<kChains>(algebra, block, top + v * A::kStep, band, states + v);
    }
    static_assert(kChains == 4);
    if (unguarded - v == 3) {
      sweep_columns<3>(algebra, block, top + v * A::kStep, band, states + v);
      v += 3;
    } else if (unguarded - v == 2) {
      sweep_columns<2>(algebra, block, top + v * A::kStep, band, states + v);
      v += 2;
    }
    for (; v < vectors; ++v) sweep_columns<1>(algebra, block, top + v * A::kStep, band, states + v);
    first += band.rows;
  } while (first < block.length);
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
  ReduceBlock block = given;
  if (block.width <= kChains * A::kStep) {  // Its states stay in registers throughout.
    block.streamed = false;
    block.band_rows = block.length;
  }
  for (std::int64_t matrix = 0; matrix < block.count; ++matrix) {
    const auto* data = static_cast<const typename A::Element*>(block.data) + matrix * block.pitch;
    auto* const to = static_cast<typename A::Total*>(totals) + matrix * block.width;
    // States that are totals already need no copy.
    const bool in_place = std::is_same_v<typename A::State, typename A::Totals> &&
                          reinterpret_cast<std::uintptr_t>(to) % kVectorBytes == 0;
    auto* const states = static_cast<typename A::State*>(in_place ? to : block.states);
    const std::int64_t streamed =
        block.streamed ? streams_of<A>()(parameters, given, data, states) : 0;
    if (streamed == 0 || streamed < block.length) {
      sweep_bands(algebra, block, data, streamed, states);
    }
    if (in_place) continue;
#pragma GCC unroll 2
    for (std::int64_t v = 0; v * A::kStep < block.width; ++v) {
      store_totals<A>(states[v], block, to + v * A::kStep);
    }
  }
}

}  // namespace weft::cpu::WEFT_ISA::reduction
