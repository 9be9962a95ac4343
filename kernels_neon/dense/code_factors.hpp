// The factors of products of codes, for the fastest dot step that is exact for them.
#pragma once

#include "kernels_neon/dense/depthwise.hpp"

namespace weft::cpu {

// For a tensor with one zero point.
Centring centring_of(const TensorInfo& codes);

// The codes of the weights, less their zero points.
class CentredWeights {
 public:
  explicit CentredWeights(const TensorInfo& weights);

  // Filters are numbered through all matrices.
  Centring of(std::int64_t filter) const { return filters_[filter % std::ssize(filters_)]; }
  // Whether each is sure to be an int8.
  bool fit_bytes() const;

 private:
  std::vector<Centring> filters_;
};

inline int centred(Code code, Centring centring) { return (code ^ centring.flip) - centring.zero; }

// Of the rows that meet one matrix of weights.
struct RowShape {
  std::int64_t count;
  std::int64_t columns;  // Of the result.
  std::int64_t channels;
  std::int64_t taps = 1;
};

inline RowShape rows_of(const ConvGeometry& conv) {
  return {conv.output_pixels(), conv.filters, conv.channels, conv.taps()};
}

// For the two factors in `inputs`: bytes where that is exact and faster, and otherwise 16 bits.
NarrowKernels<Code> code_kernels(Operands inputs, const RowShape& rows, const Device& device);

// Rows whose zero is the number `row_zero` add that many times a column's sum to each of its
// results. The note on the column takes it away again.
void pack_codes(const Panel<Code>& panel, const NarrowKernels<Code>& kernels,
                const CentredWeights& weights, int row_zero);

Factors<Code> code_factors(Operands inputs, const RowShape& shape, const Device& device);

DepthwiseFilters<Code> code_filters(const TensorInfo& input, const TensorInfo& weights,
                                    const Device& device);

}  // namespace weft::cpu
