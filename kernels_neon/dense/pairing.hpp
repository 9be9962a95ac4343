// The part of paired products (see paired_kernels.hpp) that needs no vector code.
#pragma once

#include <weft/cpu_target.hpp>

#include "kernels_neon/dense/factors.hpp"
#include "kernels_neon/dense/pack_kernels.hpp"
#include "kernels_neon/dense/paired_kernels.hpp"
#include "kernels_neon/dense/panels.hpp"

namespace weft::cpu {

struct ProductSize {
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t columns;
  std::int64_t segments = 1;  // Of a row.
};

// The estimated time of a product by constant weights, if paired, over its plain time; 1 where
// pairing would not pay.
double paired_time_share(const ProductSize& size, const Device& device);

inline bool pairing_pays(const ProductSize& size, const Device& device) {
  return paired_time_share(size, device) < 1;
}

// See balanced_layout.hpp.
inline bool weaves_rows(const Device& device) { return device.isa == Isa::AVX2; }

// The most steps that are balanced and summed together.
std::int64_t paired_pass_limit(const Device& device);

// The kernels that multiply, and so the shape of the panels; `columns` may be left open.
GemmKernels product_kernels(bool paired, const Device& device, std::int64_t columns = 0);
Factors<float> paired_factors(std::int64_t columns, const Device& device);

// Balances a stack of packed matrices, and the rows that meet them. A panel is multiplied in
// `parts`. After the matrices come the notes on each part, and then each matrix's `factors`.
class Balancer {
 public:
  Balancer(const Panels& panels, std::int64_t matrices, std::int64_t parts, std::int64_t factors,
           const Device& device);

  // Of the matrices and all that follows them.
  std::int64_t packed_floats() const { return factor_offset(matrices_); }

  // One part of one panel.
  struct Part {
    std::int64_t matrix;
    std::int64_t panel;
    std::int64_t index;
  };

  // Comes before any packing. With fewer factors than the weights have steps, they repeat.
  void choose_factors(WeightMatrix weights, std::int64_t matrix, float* packed) const;
  // `weights` are the part's, packed; `steps` are the numbers of their factors.
  void balance(const Part& part, Range steps, float* weights, float* packed) const;
  std::int64_t balanced_floats(std::int64_t rows, std::int64_t depth) const {
    return kernels_.balanced_floats(rows, depth);
  }
  void balance(const RowBalancing& rows) const { kernels_.balance_rows(rows); }

  std::int64_t factor_offset(std::int64_t matrix) const {
    return note_offset({matrices_, 0, 0}) + matrix * factors_;
  }
  std::int64_t note_offset(const Part& part) const {
    const std::int64_t number = (part.matrix * parts_ + part.index) * panels_.count() + part.panel;
    return matrices_ * panels_.matrix_floats() + number * kNoteCount * panels_.widest();
  }

 private:
  PairedKernels kernels_;
  PackKernels packer_;
  Panels panels_;
  std::int64_t matrices_;
  std::int64_t parts_;
  std::int64_t factors_;
};

}  // namespace weft::cpu
