#pragma once

#include <weft/operators/matmul.hpp>

#include "kernels_neon/dense/gemm.hpp"

namespace weft::cpu {

// The tensor's batch axes alone.
TensorInfo batch_of(const TensorInfo& tensor);

// How many rows meet each matrix of weights.
std::int64_t rows_per_matrix(const Signature& signature);

// Asks for the layouts that the loader takes.
void settle_matrix_layouts(bool has_residual, Signature& signature);

// Presents the rows of a stack of matrices.
template <class T>
std::unique_ptr<const ILoaderOf<T>> make_matrix_loader(const MatMul& matmul,
                                                       const Signature& signature,
                                                       const RowForm<T>& form,
                                                       const Device& device);

}  // namespace weft::cpu
