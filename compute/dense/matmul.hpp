#pragma once

#include <weft/operators/matmul.hpp>

namespace weft {

// The reference's sums of products of reals, row-major, for an output of this shape.
std::vector<double> matmul_sums(const MatMul& matmul, const TensorView& a, const TensorView& b,
                                const Shape& shape);

}  // namespace weft
