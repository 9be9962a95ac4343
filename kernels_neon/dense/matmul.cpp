#include <weft/operators/matmul.hpp>

#include "kernels_neon/dense/matrix_loader.hpp"
#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/row_product.hpp"
#include "kernels_neon/dense/row_product_kernels.hpp"
#include "kernels_neon/dense/sparse_gemm.hpp"
#include "kernels_neon/elementwise/in_float32.hpp"

namespace weft::cpu {
namespace {

// Per matrix of weights.
ProductSize size_of_product(const Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  const std::int64_t per_row = batch_of(signature.inputs[1]).count() * output.shape[-1];
  return {output.count() / per_row, signature.inputs[0].shape[-1], output.shape[-1]};
}

struct Algorithm {
  const char* name;
  std::unique_ptr<const IEngine> (*make_engine)(std::unique_ptr<const ILoader>, bool,
                                                const Device&);
  bool variant;  // In place, or paired.
};

std::unique_ptr<const IEngine> make_gemm(std::unique_ptr<const ILoader> loader, bool paired,
                                         const Device& device) {
  return make_gemm_engine(std::move(loader), float_factors(paired, device), device);
}

std::unique_ptr<const IEngine> make_sparse_gemm(std::unique_ptr<const ILoader> loader,
                                                bool /*variant*/, const Device& device) {
  return make_sparse_gemm_engine(std::move(loader), device);
}

Algorithm choose_algorithm(const MatMul& matmul, const Signature& signature, const Device& device) {
  const Operand& b = signature.inputs[1];
  const TensorInfo& output = signature.outputs[0];
  if (output.count() == batch_of(b).count() * output.shape[-1]) {
    const bool in_place = !b.constant && flat_stride(b, {matmul.transpose_b ? -2 : -1}) == 1;
    // On weights that stay in cache, as a recurrent layer's do, a tile of four sums is faster.
    const GemmKernels tile = product_kernels(false, device);
    const bool streams =
        b.constant && (b.bytes() > device.l2_bytes / 2 || tile.tile_columns < 4 * tile.lanes);
    if (in_place || streams || output.shape[-1] >= RowProduct::kMostColumns) {
      return {"row product", make_row_product_engine, in_place};
    }
  } else if (b.constant && signature.convolution == ConvolutionMethod::AUTOMATIC &&
             pairing_pays(size_of_product(signature), device)) {
    return {"paired gemm", make_gemm, true};
  }
  return {"gemm", b.constant ? make_sparse_gemm : make_gemm, false};
}

}  // namespace

template <>
Selection select(const MatMul& matmul, Signature signature, const Device& device) {
  if (has_narrow_floats(signature)) {
    return select_in_float32(std::move(signature), device.isa, [&](Signature wide) {
      return select(matmul, std::move(wide), device);
    });
  }
  if (std::string refusal = dense_refusal(signature); !refusal.empty()) return {std::move(refusal)};
  settle_matrix_layouts(matmul.epilogue.residual, signature);

  const Algorithm algorithm = choose_algorithm(matmul, signature, device);
  const double operations = matmul.operations(signature);
  return select_engine(algorithm.name, std::move(signature), matmul.epilogue, operations, device,
                       [=](const Signature& accepted) {
                         return algorithm.make_engine(
                             make_matrix_loader<float>(matmul, accepted, {}, device),
                             algorithm.variant, device);
                       });
}

}  // namespace weft::cpu
