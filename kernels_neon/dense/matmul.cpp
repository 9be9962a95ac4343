#include <weft/operators/matmul.hpp>

#include "compute/shape_rules.hpp"
#include "kernels_neon/dense/gemm.hpp"
#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/row_product.hpp"
#include "kernels_neon/dense/row_product_kernels.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/elementwise/in_float32.hpp"

namespace weft::cpu {
namespace {

// The offset of item `index` of a row-major count over `shape`.
std::int64_t offset_of(std::int64_t index, const Shape& shape, const Strides& strides) {
  std::int64_t offset = 0;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    offset += index % shape[axis] * strides[axis];
    index /= shape[axis];
  }
  return offset;
}

// The tensor's batch axes alone.
TensorInfo batch_of(const TensorInfo& tensor) {
  const int rank = tensor.rank() - 2;
  return TensorInfo(tensor.type, tensor.shape.slice(0, rank))
      .with_strides(tensor.strides.slice(0, rank));
}

// The rows of a stack of matrices. Batch axes that share one weight matrix count as more rows,
// where the strides allow it.
class MatrixLoader final : public ILoader {
 public:
  MatrixLoader(const MatMul& matmul, const Signature& signature, const Device& device)
      : output_(signature.outputs[0]),
        residual_(matmul.epilogue.residual ? signature.inputs.back() : signature.outputs[0]),
        input_(broadcast_input(signature.inputs[0], output_.shape)),
        weight_batch_(batch_of(signature.inputs[1])),
        weights_(matrix_of(signature.inputs[1], matmul.transpose_b)),
        matrix_strides_(broadcast_strides(weight_batch_.row_major(), batch_of(output_).shape)),
        row_axes_(find_row_axes()),
        outer_(output_.shape.slice(0, static_cast<int>(row_axes_[0]))),
        run_(output_.count() / outer_.product() / weights_.columns),
        blocks_(outer_.product(), run_, kernels<GemmKernels>(device.isa).tile_rows,
                block_row_limit(weights_.depth)) {}

  Layout layout() const override {
    return {
        weight_batch_.count(), weights_, {{0, weights_.depth}}, blocks_.count(), blocks_.largest()};
  }

  std::int64_t weight_offset(std::int64_t matrix) const override {
    return offset_of(matrix, weight_batch_.shape, weight_batch_.strides);
  }

  LoadedRows load(std::int64_t block, const DenseTensors& tensors, const float** rows,
                  float* /*staging*/) const override {
    const Range range = blocks_[block];
    const auto start = [&](const Strides& strides) {
      return offset_of(range.begin / run_, outer_, strides);
    };
    const std::int64_t first = range.begin % run_;
    const std::int64_t stride = *flat_stride(input_, row_axes_);
    const float* const input = tensors.input + start(input_.strides);
    for (std::int64_t row = 0; row < range.size(); ++row)
      rows[row] = input + (first + row) * stride;

    Destination to = tensors.output;
    to.data += start(output_.strides);
    to.stride = *flat_stride(output_, row_axes_);
    if (to.residual != nullptr) to.residual += start(residual_.strides);
    to.residual_stride = *flat_stride(residual_, row_axes_);
    return {range.size(), start(matrix_strides_), to.from(first, 0)};
  }

 private:
  static TensorInfo broadcast_input(TensorInfo input, Shape shape) {
    shape[-1] = input.shape[-1];
    input.strides = broadcast_strides(input, shape);
    input.shape = shape;
    return input;
  }

  static WeightMatrix matrix_of(const TensorInfo& b, bool transposed) {
    const int depth = transposed ? -1 : -2;
    const int columns = transposed ? -2 : -1;
    return {nullptr, b.shape[depth], b.strides[depth], b.shape[columns], b.strides[columns]};
  }

  Dims find_row_axes() const {
    Dims all;
    for (int axis = 0; axis + 1 < output_.rank(); ++axis) all.push_back(axis);
    int first = all.rank() - 1;
    for (; first > 0; --first) {
      const Dims more = all.slice(first - 1, all.rank());
      const bool shared = output_.shape[first - 1] == 1 || matrix_strides_[first - 1] == 0;
      if (!shared || !flat_stride(input_, more) || !flat_stride(output_, more) ||
          !flat_stride(residual_, more)) {
        break;
      }
    }
    return all.slice(first, all.rank());
  }

  TensorInfo output_;
  TensorInfo residual_;
  TensorInfo input_;
  TensorInfo weight_batch_;
  WeightMatrix weights_;
  Strides matrix_strides_;  // From the output's batch index to the number of its weight matrix.
  Dims row_axes_;
  Shape outer_;  // The batch axes before them.
  std::int64_t run_;
  RowBlocks blocks_;
};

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

Algorithm choose_algorithm(const MatMul& matmul, const Signature& signature, const Device& device) {
  const Operand& b = signature.inputs[1];
  const TensorInfo& output = signature.outputs[0];
  if (output.count() == batch_of(b).count() * output.shape[-1]) {
    const bool in_place = !b.constant && flat_stride(b, {matmul.transpose_b ? -2 : -1}) == 1;
    // The tile is faster on weights that stay in cache, as a recurrent layer's do.
    const bool streams = b.constant && b.bytes() > device.l2_bytes / 2;
    if (in_place || streams || output.shape[-1] >= RowProduct::kMostColumns) {
      return {"row product", make_row_product_engine, in_place};
    }
  } else if (b.constant && signature.convolution == ConvolutionMethod::AUTOMATIC &&
             pairing_pays(size_of_product(signature), device)) {
    return {"paired gemm", make_gemm_engine, true};
  }
  return {"gemm", make_gemm_engine, false};
}

void want_adjacent_columns(TensorInfo& tensor) {
  if (flat_stride(tensor, {-1}) != 1) tensor.strides = tensor.row_major().strides;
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
  want_adjacent_columns(signature.inputs[0]);
  want_adjacent_columns(signature.outputs[0]);
  if (matmul.epilogue.residual) want_adjacent_columns(signature.inputs.back());

  const Algorithm algorithm = choose_algorithm(matmul, signature, device);
  const double operations = matmul.operations(signature);
  return select_engine(algorithm.name, std::move(signature), matmul.epilogue, operations, device,
                       [=](const Signature& accepted) {
                         return algorithm.make_engine(
                             std::make_unique<MatrixLoader>(matmul, accepted, device),
                             algorithm.variant, device);
                       });
}

}  // namespace weft::cpu
