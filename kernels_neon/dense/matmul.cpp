#include <weft/operators/matmul.hpp>

#include "kernels_neon/dense/half_factors.hpp"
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
  return {rows_per_matrix(signature), signature.inputs[0].shape[-1],
          signature.outputs[0].shape[-1]};
}

using Loader = std::unique_ptr<const ILoader>;

struct Algorithm {
  std::string name;
  std::function<std::unique_ptr<const IEngine>(Loader, const Device&)> make_engine;
  RowForm<float> rows = {};
};

Algorithm gemm_of(std::string name, const Factors<float>& factors, bool may_skip_zeros = false) {
  return {std::move(name),
          [=](Loader loader, const Device& device) {
            return may_skip_zeros ? make_sparse_gemm_engine(std::move(loader), factors, device)
                                  : make_gemm_engine(std::move(loader), factors, device);
          },
          factors.rows};
}

Algorithm choose_algorithm(const MatMul& matmul, const Signature& signature, const Device& device) {
  const Operand& b = signature.inputs[1];
  const TensorInfo& output = signature.outputs[0];
  const bool is_one_row = rows_per_matrix(signature) <= 1;
  // Rounding weights in every run would take longer than one row's products.
  const auto halves = half_factors(signature.precision, signature.inputs[0].shape[-1], device);
  if (halves && (b.constant || !is_one_row)) return gemm_of("gemm by " + halves->format, *halves);
  if (is_one_row) {
    const bool in_place = !b.constant && flat_stride(b, {matmul.transpose_b ? -2 : -1}) == 1;
    // On weights that stay in cache, as a recurrent layer's do, a tile of four sums is faster.
    const GemmKernels tile = product_kernels(false, device);
    const bool streams =
        b.constant && (b.bytes() > device.l2_bytes / 2 || tile.tile_columns < 4 * tile.lanes);
    if (in_place || streams || output.shape[-1] >= RowProduct::kMostColumns) {
      return {"row product", [in_place](Loader loader, const Device& own) {
                return make_row_product_engine(std::move(loader), in_place, own);
              }};
    }
  } else if (b.constant && signature.convolution == ConvolutionMethod::AUTOMATIC &&
             pairing_pays(size_of_product(signature), device)) {
    return gemm_of("paired gemm", paired_factors(output.shape[-1], device), true);
  }
  if (b.constant)
    return gemm_of("gemm", constant_factors(output.shape[-1], signature.convolution, device), true);
  return gemm_of("gemm", plain_factors(signature.convolution, device));
}

}  // namespace

template <>
Selection select(const MatMul& matmul, Signature signature, const Device& device) {
  if (has_narrow_floats(signature)) {
    signature.precision = precision_for(signature);
    return select_in_float32(std::move(signature), device.isa, [&](Signature wide) {
      return select(matmul, std::move(wide), device);
    });
  }
  if (std::string refusal = dense_refusal(signature); !refusal.empty()) return {std::move(refusal)};
  settle_matrix_layouts(matmul.epilogue.residual, signature);

  const Algorithm algorithm = choose_algorithm(matmul, signature, device);
  if (!algorithm.rows.is_narrow()) signature.precision = Precision::F32;
  const double operations = matmul.operations(signature);
  return select_engine(algorithm.name, std::move(signature), {matmul.epilogue}, operations, device,
                       [=](const Signature& accepted) {
                         return algorithm.make_engine(
                             make_matrix_loader(matmul, accepted, algorithm.rows, device), device);
                       });
}

}  // namespace weft::cpu
