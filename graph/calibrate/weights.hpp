#pragma once

#include "graph/network.hpp"

namespace weft::calibrate {

// The constant operands of a convolution or a product, as codes.
struct ProductCodes {
  Tensor weights;  // I8 from -127 to 127, with a scale per channel of the result.
  Tensor bias;     // I32 in steps of the input's scale times the weights'; it may be absent.
  double error;    // Of the weights: a relative root mean square.
};

// The axis of input 0 that the node sums over.
int summed_axis(const INode& product);

// Rounding the weights shifts the mean of each result, by what follows from `input_means`, which
// has one per index of that axis. The bias takes that out again; a convolution gains one for it.
ProductCodes product_codes(const INode& product, Operands inputs, float input_scale,
                           std::span<const double> input_means);

}  // namespace weft::calibrate
