#include "kernels_neon/dense/sparse_kernels.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/paired_kernels.hpp"
#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/simd/lane_bits.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

template <bool Copies>
WEFT_INLINE std::int64_t survey_rows(const RowSurvey job) {
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < job.row_count; ++row) {
    const float* factors = job.factors;
    float* copy = Copies ? job.copies[row] : nullptr;
    for (std::int64_t index = 0; index < job.chunk_count; ++index) {
      const auto [offset, length] = job.chunks[index];
      const float* const from = job.rows[row] + offset;
      StepMask mask = 0;
      for_each_vector(length, [&](std::int64_t at, std::int64_t lanes) WEFT_INLINE_LAMBDA {
        Floats values = load_some(from + at, lanes);
        if constexpr (Copies) {
          values *= load_some(factors + at, lanes);
          store(copy + at, values);
        }
        mask |= StepMask{lane_bits(values != 0)} << at;
      });
      if constexpr (Copies) {
        factors += length;
        copy += length;
      }
      job.masks[index * job.row_count + row] = mask;
      count += __builtin_popcountll(mask);
    }
  }
  return count;
}

// The templates that take `Available` are compiled only where it is true.
template <bool Available>
std::int64_t survey(const RowSurvey& rows) {
  return rows.factors != nullptr ? survey_rows<Available>(rows) : survey_rows<!Available>(rows);
}

// Loads bound it, so all that a row does besides its steps shows in the time.
template <int Vectors>
class SparseTile {
 public:
  static void multiply(const SparseProduct& product) {
    alignas(Floats) float bias[kWidth];
    unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
      store(bias + v * kFloatLanes,
            bias_at(product.to.bias, v * kFloatLanes, lanes_of(v, product.columns)));
    });
    const auto [first, end] = product.chunks;
    Start start{product.resumes || product.notes != nullptr ? nullptr : bias, 0};
    std::int64_t step = product.first_step;
    for (std::int64_t index = first; index + 1 < end; step += product.left.chunks[index++].length) {
      add_chunk<false>(product, index, step, start, bias);
      start = {product.sums, kWidth};
    }
    add_chunk<true>(product, end - 1, step, start, bias);
  }

 private:
  static constexpr int kPanels = (Vectors + 1) / 2;
  static constexpr std::int64_t kWidth = Vectors * kFloatLanes;
  using Sums = RegisterBlock<1, Vectors>;
  using Weights = const float* [kPanels];

  // What the rows' sums start from; null for zero.
  struct Start {
    const float* sums;
    std::int64_t stride;
  };

  static constexpr std::int64_t width_of(int panel) {
    return 2 * panel + 1 < Vectors ? 2 * kFloatLanes : kFloatLanes;
  }
  WEFT_INLINE static std::int64_t lanes_of(int vector, std::int64_t columns) {
    return vector + 1 < Vectors ? kFloatLanes : columns - vector * kFloatLanes;
  }

  // The end of a row's steps is mispredicted, so the next row's mask and place are read before it.
  template <bool Last>
  [[gnu::noinline]] static void add_chunk(const SparseProduct& product, std::int64_t index,
                                          std::int64_t step, Start start, const float* bias) {
    const std::int64_t count = product.left.row_count;
    const Segment chunk = product.left.chunks[index];
    const StepMask* const masks = product.left.masks + index * count;
    const float* const* const rows = product.left.rows;
    Weights weights;
    unrolled<kPanels>([&](int panel) WEFT_INLINE_LAMBDA {
      weights[panel] =
          pinned(product.panels + panel * product.panel_floats + step * width_of(panel));
    });
    // The next chunk, or else the first one of the next panels.
    std::int64_t ahead = index + 1 == product.left.chunk_count
                             ? kPanels * product.panel_floats - step * width_of(0)
                             : chunk.length * width_of(0);
    const std::int64_t ahead_end = ahead + chunk.length * width_of(0);
    StepMask next_mask = masks[0];
    const float* next_values = rows[0] + chunk.offset;
    for (std::int64_t row = 0; row < count; ++row) {
      const StepMask mask = next_mask;
      const float* const values = next_values;
      const std::int64_t next = smaller(row + 1, count - 1);
      next_mask = pinned(masks[next]);
      next_values = pinned(rows[next] + chunk.offset);
      if (ahead < ahead_end) {
        unrolled<kPanels>([&](int panel)
                              WEFT_INLINE_LAMBDA { prefetch_for_later(weights[panel] + ahead); });
        ahead += width_of(0);
      }
      if (Last) prefetch_residual(unrelated(&product)->to, row);
      Sums sums{};
      if (start.sums != nullptr) {
        sums.for_each([&](Floats& sum, int, int v)
                          WEFT_INLINE_LAMBDA { sum = load<Floats>(start.sums + v * kFloatLanes); });
        start.sums += start.stride;
      }
      accumulate(sums, values, mask, weights);
      if constexpr (Last) {
        finish(sums, *unrelated(&product), row, bias);
      } else {
        float* const kept = product.sums + row * kWidth;
        sums.for_each([&](Floats sum, int, int v)
                          WEFT_INLINE_LAMBDA { store(kept + v * kFloatLanes, sum); });
      }
    }
  }

  WEFT_INLINE static void prefetch_residual(const Destination& to, std::int64_t row) {
    if (to.residual == nullptr) return;
    unrolled<kPanels>([&](int panel) WEFT_INLINE_LAMBDA {
      __builtin_prefetch(to.residual + row * to.residual_stride + panel * width_of(0));
    });
  }

  WEFT_INLINE static void accumulate(Sums& sums, const float* values, StepMask mask,
                                     const Weights& weights) {
    for (; mask != 0; mask &= mask - 1) {
      const std::int64_t step = static_cast<unsigned>(__builtin_ctzll(mask));
      const Floats value = floats(values[step]);
      const std::int64_t left = pinned(step * width_of(0));
      const std::int64_t right = pinned(left + kFloatLanes);
      sums.for_each([&](Floats& sum, int, int v) WEFT_INLINE_LAMBDA {
        const std::int64_t at = v % 2 == 1 ? right : v + 1 < Vectors ? left : step * kFloatLanes;
        sum = fma(value, load<Floats>(weights[v / 2] + at), sum);
      });
    }
  }

  // With balanced weights it rounds as a paired tile does that multiplies plainly.
  WEFT_INLINE static void finish(Sums& sums, const SparseProduct& product, std::int64_t row,
                                 const float* bias) {
    const Destination to = product.to.from(row, 0);
    const auto slot_of = [columns = product.columns](int, int v) WEFT_INLINE_LAMBDA {
      return Slot{0, v * kFloatLanes, lanes_of(v, columns)};
    };
    if (product.notes != nullptr) {
      sums.for_each([&](Floats& sum, int, int v) WEFT_INLINE_LAMBDA {
        const float* const notes = product.notes + v / 2 * kNoteCount * width_of(0);
        sum *= load<Floats>(notes + kScale * width_of(v / 2) + v % 2 * kFloatLanes);
      });
      if (to.bias != nullptr) {
        sums.for_each([&](Floats& sum, int, int v)
                          WEFT_INLINE_LAMBDA { sum += load<Floats>(bias + v * kFloatLanes); });
      }
      if (product.resumes) sums.add(to.data, to.stride, slot_of);
    } else if (product.resumes) {
      sums.add_earlier(to, slot_of);
    }
    sums.finish(to, slot_of);
  }
};

template <int... Index>
void multiply(const SparseProduct& product) {
  static constexpr void (*kTiles[])(const SparseProduct&) = {
      SparseTile<SparseKernels::kFewestVectors + Index>::multiply...};
  kTiles[ceil_div(product.columns, kFloatLanes) - SparseKernels::kFewestVectors](product);
}

// Zero times anything but a finite number is NaN.
template <bool Available>
bool all_finite(const float* values, std::int64_t count) {
  Ints probe{};
  for (std::int64_t at = 0; at < count; at += kFloatLanes) {
    probe |= bit_cast<Ints>(load<Floats>(values + at) * Floats{});
  }
  return lane_bits(bit_cast<Floats>(probe) != 0) == 0;
}

template <bool Available, int... Index>
SparseKernels sparse_kernels(std::integer_sequence<int, Index...> /*widths*/) {
  if constexpr (Available) {
    return {survey<Available>, multiply<Index...>, all_finite<Available>};
  } else {
    return {};
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::SparseKernels
weft::cpu::kernels_for<weft::cpu::SparseKernels, weft::cpu::WEFT_ISA::kIsa>() {
  constexpr int kWidths = SparseKernels::kMostVectors - SparseKernels::kFewestVectors + 1;
  return WEFT_ISA::sparse_kernels < WEFT_ISA::kIsa ==
         Isa::AVX2 > (std::make_integer_sequence<int, kWidths>{});
}
