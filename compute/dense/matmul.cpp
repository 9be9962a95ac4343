#include "compute/dense/matmul.hpp"

#include <utility>

#include "compute/dense/epilogue.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

Shape batch_of(const Shape& matrix) { return matrix.slice(0, matrix.rank() - 2); }

// `batch` followed by the two matrix axes.
Shape stacked(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

}  // namespace

double MatMul::operations(const Signature& signature) const {
  return 2.0 * static_cast<double>(signature.outputs[0].count()) *
         static_cast<double>(signature.inputs[0].shape[-1]);
}

template <>
Description describe(const MatMul& matmul) {
  return {matmul.transpose_b ? "linear" : "matmul"};
}

template <>
std::vector<TensorInfo> infer(const MatMul& matmul, Operands inputs) {
  check_dense_inputs(matmul.epilogue, inputs);
  const Operand& a = inputs[0];
  const Operand& b = inputs[1];
  require_rank(a, "the left matrix", 2, kMaxRank);
  require_rank(b, "the right matrix", 2, kMaxRank);
  const std::int64_t depth = b.shape[matmul.transpose_b ? -1 : -2];
  require(a.shape[-1] == depth, "the input {} has {} features, but the right matrix {} takes {}",
          a.shape, a.shape[-1], b.shape, depth);

  const Shape output = stacked(broadcast_shapes(batch_of(a.shape), batch_of(b.shape)), a.shape[-2],
                               b.shape[matmul.transpose_b ? -2 : -1]);
  check_epilogue(matmul.epilogue, inputs, output, -1);
  return {{a.type, output}};
}

std::vector<double> matmul_sums(const MatMul& matmul, const TensorView& a, const TensorView& b,
                                const Shape& shape) {
  // Scales follow their own axes, so the reals are found first, and then broadcast.
  std::vector<double> a_reals = to_reals(a);
  std::vector<double> b_reals = to_reals(b);
  TensorView left{a_reals.data(), {DataType::F64, a.info.shape}};
  TensorView right{b_reals.data(), {DataType::F64, b.info.shape}};
  if (matmul.transpose_b) {
    std::swap(right.info.shape[-1], right.info.shape[-2]);
    std::swap(right.info.strides[-1], right.info.strides[-2]);
  }
  const std::int64_t depth = a.info.shape[-1];
  if (depth == 0) return std::vector<double>(shape.product());
  left = broadcast_to(left, stacked(batch_of(shape), shape[-2], depth));
  right = broadcast_to(right, stacked(batch_of(shape), depth, shape[-1]));

  std::vector<double> sums;
  for_each_index(shape, [&](Dims index) {
    const std::int64_t column = std::exchange(index[-1], 0);
    const auto* const row = reinterpret_cast<const double*>(address_of(left, index));
    index[-2] = 0;
    index[-1] = column;
    const auto* const weights = reinterpret_cast<const double*>(address_of(right, index));
    const std::int64_t step = right.info.strides[-2];
    double sum = 0;
    for (std::int64_t k = 0; k < depth; ++k) sum += row[k] * weights[k * step];
    sums.push_back(sum);
  });
  return sums;
}

template <>
void reference(const MatMul& matmul, Views inputs, Views outputs) {
  const std::vector<double> sums = matmul_sums(matmul, inputs[0], inputs[1], outputs[0].info.shape);
  finish_reference(matmul.epilogue, inputs, sums, outputs[0], -1);
}

}  // namespace weft
