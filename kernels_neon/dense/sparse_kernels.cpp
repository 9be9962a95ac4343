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

template <int Vectors>
class SparseTile {
 public:
  static void multiply(const SparseProduct& product) {
    SparseTile tile(product);
    for (std::int64_t index = product.chunks.begin; index < product.chunks.end; ++index)
      tile.add_chunk(index);
  }

 private:
  static constexpr int kPanels = (Vectors + 1) / 2;
  static constexpr std::int64_t kWidth = Vectors * kFloatLanes;
  using Sums = RegisterBlock<1, Vectors>;

  static constexpr std::int64_t width_of(int panel) {
    return 2 * panel + 1 < Vectors ? 2 * kFloatLanes : kFloatLanes;
  }

  WEFT_INLINE explicit SparseTile(const SparseProduct& product) : product_(product) {
    unrolled<kPanels>([&](int panel) WEFT_INLINE_LAMBDA {
      weights_[panel] =
          product.panels + panel * product.panel_floats + product.first_step * width_of(panel);
    });
    unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
      store(bias_ + v * kFloatLanes, bias_at(product.to.bias, v * kFloatLanes, lanes_of(v)));
    });
  }

  WEFT_INLINE std::int64_t lanes_of(int vector) const {
    return vector + 1 < Vectors ? kFloatLanes : product_.columns - vector * kFloatLanes;
  }

  WEFT_INLINE void add_chunk(std::int64_t index) {
    const RowSurvey& left = product_.left;
    const Segment chunk = left.chunks[index];
    const bool last = index + 1 == product_.chunks.end;
    const StepMask* const masks = left.masks + index * left.row_count;
    const float* const first_sums = product_.resumes || product_.notes != nullptr ? nullptr : bias_;
    // The next chunk, or else the first one of the next panels.
    const float* ahead = index + 1 == left.chunk_count
                             ? product_.panels + kPanels * product_.panel_floats
                             : weights_[0] + chunk.length * width_of(0);
    const std::int64_t ahead_step =
        smaller(chunk.length * width_of(0) / left.row_count + 1, width_of(0));
    for (std::int64_t row = 0; row < left.row_count; ++row, ahead += ahead_step) {
      unrolled<kPanels>([&](int panel) WEFT_INLINE_LAMBDA {
        prefetch_for_later(ahead + panel * product_.panel_floats);
      });
      if (last) prefetch_results(row);
      float* const kept = product_.sums + row * kWidth;
      const float* const start = index > product_.chunks.begin ? kept : first_sums;
      Sums sums{};
      if (start != nullptr) {
        sums.for_each([&](Floats& sum, int, int v)
                          WEFT_INLINE_LAMBDA { sum = load<Floats>(start + v * kFloatLanes); });
      }
      accumulate(sums, pinned(left.rows[row] + chunk.offset), masks[row]);
      if (last) {
        const auto slot_of = [&](int, int v) WEFT_INLINE_LAMBDA {
          return Slot{row, v * kFloatLanes, lanes_of(v)};
        };
        if (product_.notes != nullptr) {
          scale_back(sums);
          if (product_.resumes) sums.add(product_.to.data, product_.to.stride, slot_of);
        } else if (product_.resumes) {
          sums.add_earlier(product_.to, slot_of);
        }
        sums.finish(product_.to, slot_of);
      } else {
        sums.for_each([&](Floats sum, int, int v)
                          WEFT_INLINE_LAMBDA { store(kept + v * kFloatLanes, sum); });
      }
    }
    unrolled<kPanels>([&](int panel) WEFT_INLINE_LAMBDA {
      weights_[panel] = pinned(weights_[panel] + chunk.length * width_of(panel));
    });
  }

  // Rounds as a paired tile does that multiplies plainly.
  WEFT_INLINE void scale_back(Sums& sums) const {
    sums.for_each([&](Floats& sum, int, int v) WEFT_INLINE_LAMBDA {
      const float* const notes = product_.notes + v / 2 * kNoteCount * width_of(0);
      sum *= load<Floats>(notes + kScale * width_of(v / 2) + v % 2 * kFloatLanes);
    });
    if (product_.to.bias == nullptr) return;
    sums.for_each([&](Floats& sum, int, int v)
                      WEFT_INLINE_LAMBDA { sum += load<Floats>(bias_ + v * kFloatLanes); });
  }

  WEFT_INLINE void prefetch_results(std::int64_t row) const {
    const Destination to = product_.to.from(row, 0);
    unrolled<kPanels>([&](int panel) WEFT_INLINE_LAMBDA {
      __builtin_prefetch(to.data + panel * width_of(0));
      if (to.residual != nullptr) __builtin_prefetch(to.residual + panel * width_of(0));
    });
  }

  WEFT_INLINE void accumulate(Sums& sums, const float* values, StepMask mask) const {
    for (; mask != 0; mask &= mask - 1) {
      const std::int64_t step = static_cast<unsigned>(__builtin_ctzll(mask));
      const Floats value = floats(values[step]);
      const std::int64_t left = pinned(step * width_of(0));
      const std::int64_t right = pinned(left + kFloatLanes);
      sums.for_each([&](Floats& sum, int, int v) WEFT_INLINE_LAMBDA {
        const std::int64_t at = v % 2 == 1 ? right : v + 1 < Vectors ? left : step * kFloatLanes;
        sum = fma(value, load<Floats>(weights_[v / 2] + at), sum);
      });
    }
  }

  const SparseProduct product_;
  const float* weights_[kPanels];  // Of the chunk at hand.
  alignas(Floats) float bias_[kWidth];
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
