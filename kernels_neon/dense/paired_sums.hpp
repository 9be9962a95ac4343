// The sums of a paired tile, and all that it does before and after its pairs.
#pragma once

#include "kernels_neon/dense/balanced_layout.hpp"
#include "kernels_neon/dense/register_block.hpp"
#include "kernels_neon/simd/in_place.hpp"

namespace weft::cpu::WEFT_ISA {

template <int Rows, int Vectors>
class PairedSums : public RegisterBlock<Rows, Vectors> {
 public:
  static constexpr std::int64_t kWidth = Vectors * kFloatLanes;
  using Weights = Floats[Vectors];

  struct Slots {
    std::int64_t last_lanes = kFloatLanes;
    std::int64_t rows = Rows;

    WEFT_INLINE Slot operator()(int row, int vector) const {
      return {row, vector * kFloatLanes, vector + 1 < Vectors ? kFloatLanes : last_lanes,
              row < rows};
    }
  };

  WEFT_INLINE PairedSums(const float* rows, const float* notes)
      : RegisterBlock<Rows, Vectors>{}, rows_(rows), notes_(notes) {}

  WEFT_INLINE static void read(Weights& weights, const float* from) {
    unrolled<Vectors>(
        [&](int v) WEFT_INLINE_LAMBDA { weights[v] = load<Floats>(from + v * kFloatLanes); });
  }

  // The notes on ignored steps compare as their bits do, which leaves the vector units alone.
  WEFT_INLINE static std::int32_t most_ignored(const float* notes) {
    std::int32_t ignored = 0;
    unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
      const auto bits = pinned(load<std::int32_t>(notes + kIgnorable * kWidth + v * kFloatLanes));
      ignored = bits > ignored ? bits : ignored;
    });
    return ignored;
  }
  WEFT_INLINE bool may_pair(std::int32_t ignored) const {
    bool may = true;
    unrolled<Rows>([&](int row) WEFT_INLINE_LAMBDA {
      may = may && load<std::int32_t>(rows_ + balanced::note_at(row, kIgnorable)) >= ignored;
    });
    return may;
  }

  WEFT_INLINE void start_from_excess() {
    this->for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
      sum = column_note(v, kExcess) + row_note(row, kExcess);
    });
  }

  WEFT_INLINE void add_single(const float* scalars, const float* weights) {
    Weights w;
    read(w, weights);
    this->for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
      add_product(sum, floats(scalars[row * balanced::kRowStride]), w[v]);
    });
  }

  WEFT_INLINE void add_singles(Range steps, const float* panel) {
    for (std::int64_t step = steps.begin; step < steps.end; ++step)
      add_single(rows_ + balanced::step_at(0, step), panel + step * kWidth);
  }

  WEFT_INLINE void scale_back(const Destination& to, bool resumes, Slots slot_of) {
    Weights scale;
    Weights bias;
    unrolled<Vectors>([&](int v) WEFT_INLINE_LAMBDA {
      scale[v] = column_note(v, kScale);
      bias[v] = bias_at(to, slot_of(0, v).column, slot_of(0, v).lanes);
    });
    this->for_each([&](Floats& sum, int row, int v) WEFT_INLINE_LAMBDA {
      sum = fma(sum * scale[v], floats(row_note(row, kScale)), bias[v]);
    });
    if (resumes) this->add(to.data, to.stride, slot_of);
    this->finish(to, slot_of);
  }

 private:
  WEFT_INLINE float row_note(int row, Note note) const {
    return rows_[balanced::note_at(row, note)];
  }
  WEFT_INLINE Floats column_note(int vector, Note note) const {
    return load<Floats>(notes_ + note * kWidth + vector * kFloatLanes);
  }

  const float* rows_;
  const float* notes_;
};

}  // namespace weft::cpu::WEFT_ISA
