// Brings the rows and the columns of a paired product to one size. The first `2 * pairs_in(depth)`
// steps are paired, each with its neighbour.
#pragma once

#include "kernels_neon/dense/paired_kernels.hpp"
#include "kernels_neon/dense/tight_loops.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA {

WEFT_INLINE std::int64_t pairs_in(std::int64_t depth) { return depth / 3; }

WEFT_INLINE float sum_of_lanes(Floats values) {
  return fold_lanes(values, [](Floats a, Floats b) WEFT_INLINE_LAMBDA { return a + b; });
}

template <std::size_t... Lane>
WEFT_INLINE Floats swap_neighbours(Floats x, std::index_sequence<Lane...> /*lanes*/) {
  return __builtin_shufflevector(x, x, (Lane ^ 1)...);
}

// Copies the row with its factors, and notes its scale. A row of zeros, or one with a number that
// is tiny, huge or not finite, is never paired.
WEFT_INLINE void gather_row(const RowBalancing& job, const float* row, float* to, float* notes) {
  Floats sizes{};
  Floats squares{};
  const float* factors = job.factors;
  for (std::int64_t i = 0; i < job.segment_count; ++i) {
    const auto [offset, length] = job.segments[i];
    for_each_vector(length, [&](std::int64_t at, std::int64_t lanes) WEFT_INLINE_LAMBDA {
      const Floats value =
          load_first<Floats>(row + offset + at, lanes) * load_first<Floats>(factors + at, lanes);
      sizes += abs(value);
      squares = fma(value, value, squares);
      store(to + at, value);
    });
    to += length;
    factors += length;
  }
  constexpr float kLeast = 0x1p-100F;
  constexpr float kMost = 0x1p100F;
  const float size = sum_of_lanes(sizes);
  const float square = sum_of_lanes(squares);
  const float mean = square / static_cast<float>(job.depth);
  const float bounded = mean < kLeast ? kLeast : mean < kMost ? mean : kMost;
  const std::uint32_t root_exponent = ((bit_cast<std::uint32_t>(bounded) >> 23) + 127) / 2;
  notes[kScale] = bit_cast<float>(root_exponent << 23);
  notes[kIgnorable] = bounded == mean ? size * size / (2 * square) : -1;
}

WEFT_INLINE void scale_row(float* row, std::int64_t depth, float* notes) {
  const Floats factor = floats(1 / notes[kScale]);
  const std::int64_t paired = 2 * pairs_in(depth);
  const auto products_of = [](Floats x, Floats sum) WEFT_INLINE_LAMBDA {
    return fma(x, swap_neighbours(x, std::make_index_sequence<kFloatLanes>{}), sum);
  };
  Floats products{};
  std::int64_t at = 0;
  for (; at + kFloatLanes <= paired; at += kFloatLanes) {
    const Floats value = load<Floats>(row + at) * factor;
    products = products_of(value, products);
    store(row + at, value);
  }
  products = products_of(load_first<Floats>(row + at, paired - at) * factor, products);
  for (; at < depth; at += kFloatLanes) store(row + at, load<Floats>(row + at) * factor);
  notes[kExcess] = -0.5F * sum_of_lanes(products);
}

// A few rows go through each stage together, which hides the wait for their sums.
inline void balance_rows(const RowBalancing& rows) {
  constexpr std::int64_t kTogether = 6;
  const RowBalancing job = rows;
  for (std::int64_t first = 0; first < job.row_count; first += kTogether) {
    const std::int64_t end = smaller(first + kTogether, job.row_count);
    for (std::int64_t row = first; row < end; ++row) {
      float* const to = job.to + row * kBalancedRowFloats;
      gather_row(job, job.rows[row], to, to + kMostPairedDepth);
    }
    for (std::int64_t row = first; row < end; ++row) {
      float* const to = job.to + row * kBalancedRowFloats;
      scale_row(to, job.depth, to + kMostPairedDepth);
    }
  }
}

// One vector of columns. They are never paired if a few weights of one outweigh the rest, nor if
// all are integers, so that integer sums stay exact.
inline void balance_columns(const PanelBalancing& job, std::int64_t column) {
  const auto depth = static_cast<float>(job.depth);
  float* const weights = job.panel + column;
  Floats sizes{};
  Ints fractions{};
  for (std::int64_t step = 0; step < job.depth; ++step) {
    const auto weight = load<Floats>(weights + step * job.width);
    sizes = fma(abs(weight), floats(__builtin_fabsf(1 / job.factors[step])), sizes);
    fractions |= weight != round(weight);
  }
  const Floats mean = sizes * (1.25F / depth);
  const Floats bounded = mean < 0x1p100F ? at_least(mean, floats(0x1p-100F)) : floats(1);
  const auto scale = bit_cast<Floats>(bit_cast<Ints>(bounded) & 0x7f800000);
  const Floats inverse = 1 / scale;

  Floats squares{};
  Floats products{};
  Floats previous{};
  Ints ignored{};
  for (std::int64_t step = 0; step < job.depth; ++step) {
    const Floats weight =
        load<Floats>(weights + step * job.width) * (1 / job.factors[step]) * inverse;
    store(weights + step * job.width, weight);
    squares = fma(weight, weight, squares);
    if (step % 2 == 1 && step < 2 * pairs_in(job.depth)) products = fma(weight, previous, products);
    previous = weight;
    ignored -= abs(weight) < 0x1p-14F;
  }
  const Floats total = sizes * inverse;
  const Ints even = (8 * total * total >= depth * squares) & (squares < 0x1p30F);
  const bool plain = lane_bits(~even & (sizes != 0)) != 0 || lane_bits(fractions) == 0;
  const int most_ignored = fold_lanes(
      ignored & (sizes != 0), [](Ints a, Ints b) WEFT_INLINE_LAMBDA { return a > b ? a : b; });
  store(job.notes + kExcess * job.width + column, -products);
  store(job.notes + kScale * job.width + column, sizes == 0 ? Floats{} : scale);
  store(job.notes + kIgnorable * job.width + column,
        floats(plain ? depth : static_cast<float>(most_ignored)));
}

inline void balance_panel(const PanelBalancing& panel) {
  for (std::int64_t column = 0; column < panel.width; column += kFloatLanes) {
    balance_columns(panel, column);
  }
}

}  // namespace weft::cpu::WEFT_ISA
