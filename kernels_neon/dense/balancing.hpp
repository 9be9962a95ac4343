// Brings the rows and the columns of a paired product to one size.
#pragma once

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/balanced_layout.hpp"
#include "kernels_neon/simd/fold.hpp"
#include "kernels_neon/simd/lane_bits.hpp"
#include "kernels_neon/simd/masked_load.hpp"
#include "kernels_neon/simd/permute.hpp"

namespace weft::cpu::WEFT_ISA {

inline constexpr auto kEveryLane = std::make_index_sequence<kFloatLanes>{};

template <std::size_t... Lane>
WEFT_INLINE Floats swap_neighbours(Floats x, std::index_sequence<Lane...> /*lanes*/) {
  return __builtin_shufflevector(x, x, (Lane ^ 1)...);
}

// The sums of neighbouring lanes, those of `a` first.
WEFT_INLINE Floats add_neighbours(Floats a, Floats b) {
  return alternate_lanes<0>(a, b) + alternate_lanes<1>(a, b);
}

// The others become zero.
WEFT_INLINE Floats first_lanes(Floats x, std::int64_t count) {
  if (__builtin_constant_p(count) && count == kFloatLanes) return x;
  return kLaneNumbers<Ints> < static_cast<int>(count) ? x : Floats{};
}

// One over a power of two.
WEFT_INLINE Floats inverse_power(Floats x) {
  return bit_cast<Floats>((254 << 23) - bit_cast<Ints>(x));
}

// A few rows that are balanced together, which shares the work of adding up their lanes. Past the
// job's last row, they repeat it.
class RowGroup {
 public:
  static constexpr int kRows = kBalancedGroup;

  // The rows wait in `room` between the two stages, unless their own place will do.
  WEFT_INLINE RowGroup(const RowBalancing& job, std::int64_t first, float* room)
      : job_(job),
        to_(job.to + balanced::start_of(first, job.depth)),
        gathered_(balanced::kIsWoven ? room : to_) {
    unrolled<kRows>([&](int i) WEFT_INLINE_LAMBDA {
      from_[i] = job.rows[smaller(first + i, job.row_count - 1)];
      next_[i] = job.rows[smaller(first + kRows + i, job.row_count - 1)];
    });
  }

  // Copies the rows with their factors, and notes their scales. A row of zeros, or one with a
  // number that is tiny, huge or not finite, is never paired.
  WEFT_INLINE void gather() const {
    Group sizes = {};
    Group squares = {};
    std::int64_t step = 0;
    for (std::int64_t index = 0; index < job_.segment_count; ++index) {
      const Segment segment = job_.segments[index];
      for_each_vector(segment.length, [&](std::int64_t at, std::int64_t lanes) WEFT_INLINE_LAMBDA {
        const auto factors = load_some(job_.factors + step + at, lanes);
        Group values;
        unrolled<kRows>([&](int i) WEFT_INLINE_LAMBDA {
          values[i] = load_some(from_[i] + segment.offset + at, lanes) * factors;
          if (balanced::kIsWoven) __builtin_prefetch(next_[i] + segment.offset + at);
          sizes[i] += abs(values[i]);
          squares[i] = fma(values[i], values[i], squares[i]);
        });
        unrolled<kRows>([&](int i) WEFT_INLINE_LAMBDA {
          store(gathered_ + i * kBalancedRowFloats + step + at, values[i]);
        });
      });
      step += segment.length;
    }
    const Floats size = totals_of(sizes);
    const Floats square = totals_of(squares);
    const Floats mean = square * (1 / static_cast<float>(job_.depth));
    const Floats bounded = mean < 0x1p100F ? at_least(mean, floats(0x1p-100F)) : floats(0x1p100F);
    note(kScale, bit_cast<Floats>(((bit_cast<Ints>(bounded) >> 23) + 127) >> 1 << 23));
    const Floats spread = job_.may_pair ? size * size / (square + square) : floats(-1);
    note(kIgnorable, bounded == mean ? spread : floats(-1));
  }

  // Divides the gathered rows by their scales, and notes their excess.
  WEFT_INLINE void scale() const {
    Group factors;
    unrolled<kRows>([&](int i) WEFT_INLINE_LAMBDA {
      factors[i] = inverse_power(floats(to_[balanced::note_at(i, kScale)]));
    });
    const std::int64_t depth = job_.depth;
    Group products = {};
    for (std::int64_t at = 0; at < depth; at += kFloatLanes) {
      Group values;
      float* const to = to_ + balanced::step_at(0, at);
      unrolled<kRows>([&](int i) WEFT_INLINE_LAMBDA {
        values[i] = load<Floats>(gathered_ + i * kBalancedRowFloats + at) * factors[i];
      });
      unrolled<kRows>([&](int i)
                          WEFT_INLINE_LAMBDA { store(to + balanced::step_at(i, 0), values[i]); });
      const auto add_pairs = [&](std::int64_t lanes) WEFT_INLINE_LAMBDA {
        unrolled<kRows>([&](int i) WEFT_INLINE_LAMBDA {
          const Floats x = first_lanes(values[i], lanes);
          products[i] = fma(x, swap_neighbours(x, kEveryLane), products[i]);
        });
      };
      if (const std::int64_t paired = balanced::paired_from(at, depth); paired >= kFloatLanes) {
        add_pairs(kFloatLanes);
      } else if (paired > 0) {
        add_pairs(paired);
      }
    }
    note(kExcess, -0.5F * totals_of(products));
  }

 private:
  using Group = Floats[kRows];

  // Lane `i` is the sum of the lanes of vector `i`.
  WEFT_INLINE static Floats totals_of(const Group& group) {
    Floats sums =
        add_neighbours(add_neighbours(group[0], group[1]), add_neighbours(group[2], group[3]));
#pragma GCC unroll 2
    for (int each = kFloatLanes / kRows; each > 1; each /= 2) sums = add_neighbours(sums, sums);
    return sums;
  }

  WEFT_INLINE void note(Note kind, Floats by_row) const {
    unrolled<kRows>([&](int i) WEFT_INLINE_LAMBDA { to_[balanced::note_at(i, kind)] = by_row[i]; });
  }

  const RowBalancing& job_;
  const float* from_[kRows];
  const float* next_[kRows];  // Of the next group.
  float* to_;
  float* gathered_;
};

inline std::int64_t balanced_floats(std::int64_t rows, std::int64_t depth) {
  return balanced::start_of(round_up(rows, kBalancedGroup), depth);
}

// A group is scaled after the next one is gathered, which hides the wait for its sums.
inline void balance_rows(const RowBalancing& rows) {
  constexpr int kRows = RowGroup::kRows;
  const RowBalancing job = rows;
  alignas(kCacheLine) float rooms[2][balanced::kIsWoven ? kRows * kBalancedRowFloats : 1];
  const auto group = [&](std::int64_t first) WEFT_INLINE_LAMBDA {
    return RowGroup(job, first, rooms[first / kRows % 2]);
  };
  for (std::int64_t first = 0; first < job.row_count + kRows; first += kRows) {
    if (first < job.row_count) group(first).gather();
    if (first > 0) group(first - kRows).scale();
  }
}

// One vector of columns. They are never paired if a few weights of one outweigh the rest, nor if
// all are integers, so that integer sums stay exact. Columns of zeros are exact either way.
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
    if (step % 2 == 1 && balanced::paired_from(step, job.depth) > 0)
      products = fma(weight, previous, products);
    previous = weight;
    ignored -= abs(weight) < 0x1p-14F;
  }
  const Floats total = sizes * inverse;
  const Ints even = (8 * total * total >= depth * squares) & (squares < 0x1p30F);
  const bool plain = lane_bits(~even & (sizes != 0)) != 0 ||
                     (lane_bits(fractions) == 0 && lane_bits(sizes != 0) != 0);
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
