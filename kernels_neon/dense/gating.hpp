// A product whose rows are first multiplied by a gate per step, as in squeeze-and-excite. The gates
// go into whatever has the fewest numbers: a paired product's factors, the weights, or the rows.
#pragma once

#include "kernels_neon/dense/gemm.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/step_kernels.hpp"

namespace weft::cpu {

// If the product is plain.
inline bool gates_weights(const auto& layout) {
  return layout.gated && 2 * layout.weights.columns <= layout.block_rows;
}

// Each function gives the copy that it has made in `room`, which has `floats()`.
class Gating {
 public:
  Gating(const auto& layout, const Panels& panels, bool paired, const Device& device)
      : multiply_(kernels<StepKernels>(device.isa).of[static_cast<int>(ElementOp::MUL)]),
        panels_(panels),
        depth_(layout.weights.depth),
        in_weights_(!paired && gates_weights(layout)),
        floats_(paired        ? depth_
                : in_weights_ ? panels.matrix_floats()
                              : layout.block_rows * depth_) {}

  std::int64_t floats() const { return floats_; }
  bool is_in_weights() const { return in_weights_; }

  const float* gate_row(const float* row, const float* gates, float* room) const {
    multiply(multiply_.plain, row, gates, room, 1, depth_);
    return room;
  }

  void gate_rows(std::span<const float*> rows, const float* gates, float* room) const {
    for (const float*& row : rows) row = gate_row(row, gates, std::exchange(room, room + depth_));
  }

  void gate_weights(const float* packed, const float* gates, float* room) const {
    for (std::int64_t panel = 0; panel < panels_.count(); ++panel) {
      const std::int64_t offset = panels_.offset(0, panel);
      multiply(multiply_.uniform_y, packed + offset, gates, room + offset, depth_,
               panels_.width(panel));
    }
  }

 private:
  static void multiply(StepKernel kernel, const float* x, const float* gates, float* to,
                       std::int64_t rows, std::int64_t columns) {
    const FloatRows y{const_cast<float*>(gates), 1};
    kernel({{const_cast<float*>(x), columns}, y, y, {to, columns}, rows, columns, 0, 0, false});
  }

  StepForms multiply_;
  Panels panels_;
  std::int64_t depth_;
  bool in_weights_;
  std::int64_t floats_;
};

}  // namespace weft::cpu
