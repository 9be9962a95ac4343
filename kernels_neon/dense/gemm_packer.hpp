// The packed weights of a matrix product. A panel has a row of words for each word of a row, and
// then the notes of `Factors::pack`. After all panels comes what rows are balanced or split by.
#pragma once

#include <bit>

#include "compute/message.hpp"
#include "kernels_neon/dense/gemm_plan.hpp"

namespace weft::cpu {

// The functions of `IEngineOf` that pack.
template <class T>
class GemmPacker {
 public:
  explicit GemmPacker(const GemmPlan<T>& plan) : plan_(plan) {}

  Packing packing() const {
    if (plan_.packs_late()) return {};
    return {
        message("{} {}, {}", plan_.factors.format, plan_.layout.format(), plan_.panels.format()),
        plan_.balancer ? plan_.balancer->packed_floats() : limits_offset(plan_.layout.matrices),
        plan_.layout.matrices * plan_.panels.count()};
  }

  void begin_packing(const T* weights, float* packed) const {
    if constexpr (!kIsCode<T>) {
      for (std::int64_t matrix = 0; plan_.balancer && matrix < plan_.layout.matrices; ++matrix) {
        plan_.balancer->choose_factors(matrix_in(weights, matrix), matrix, packed);
      }
    }
  }

  void pack(std::int64_t piece, const T* weights, float* packed) const {
    const std::int64_t matrix = piece / plan_.panels.count();
    const std::int64_t panel = piece % plan_.panels.count();
    const std::int64_t width = plan_.panels.width(panel);
    float* const to = packed + plan_.panels.offset(matrix, panel);
    pack_panel(weights, matrix, panel, to);
    for (std::int64_t index = 0; plan_.balancer && index < std::ssize(plan_.passes); ++index) {
      const Pass& pass = plan_.passes[index];
      plan_.balancer->balance({matrix, panel, index},
                              {pass.first_step, pass.first_step + pass.depth},
                              to + pass.first_step * width, packed);
    }
  }

  void end_packing(float* packed) const {
    for (std::int64_t matrix = 0; plan_.splits() && matrix < plan_.layout.matrices; ++matrix) {
      float* const limits = packed + limits_offset(matrix);
      std::fill_n(limits, kSplitLimitRows * plan_.depth, std::bit_cast<float>(INT32_MAX));
      for (std::int64_t panel = 0; panel < plan_.panels.count(); ++panel) {
        plan_.factors.splitting.lower_limits(packed + plan_.panels.offset(matrix, panel),
                                             plan_.depth, plan_.panels.width(panel), limits);
      }
    }
  }

  void pack_panel(const T* weights, std::int64_t matrix, std::int64_t panel, float* to) const {
    plan_.factors.pack(
        {.weights = plan_.panels.slice(matrix_in(weights, matrix), panel),
         .first_filter = matrix * plan_.layout.weights.columns + plan_.panels.columns(panel).begin,
         .run = plan_.layout.run,
         .to = to,
         .depth = plan_.depth,
         .width = plan_.panels.width(panel)});
  }

  // Of those that rows are split by.
  std::int64_t limits_offset(std::int64_t matrix) const {
    return plan_.layout.matrices * plan_.panels.matrix_floats() +
           (plan_.splits() ? matrix * kSplitLimitRows * plan_.depth : 0);
  }

 private:
  WeightMatrixOf<T> matrix_in(const T* weights, std::int64_t matrix) const {
    WeightMatrixOf<T> source = plan_.layout.weights;
    source.data = weights + plan_.loader->weight_offset(matrix);
    return source;
  }

  const GemmPlan<T>& plan_;
};

}  // namespace weft::cpu
