#include <weft/operators/matmul.hpp>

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

template <>
void reference(const MatMul& matmul, Views inputs, Views outputs) {
  const Shape& shape = outputs[0].info.shape;
  const std::int64_t depth = inputs[0].info.shape[-1];
  TensorView b = inputs[1];
  if (matmul.transpose_b) {
    std::swap(b.info.shape[-1], b.info.shape[-2]);
    std::swap(b.info.strides[-1], b.info.strides[-2]);
  }
  b = broadcast_to(b, stacked(batch_of(shape), depth, shape[-1]));
  const TensorView a = broadcast_to(inputs[0], stacked(batch_of(shape), shape[-2], depth));

  std::vector<double> sums;
  for_each_index(shape, [&](const Dims& index) {
    Dims in_a = index;
    Dims in_b = index;
    double sum = 0;
    for (std::int64_t k = 0; k < depth; ++k) {
      in_a[-1] = in_b[-2] = k;
      sum += real_at(a, in_a) * real_at(b, in_b);
    }
    sums.push_back(sum);
  });
  finish_reference(matmul.epilogue, inputs, sums, outputs[0], -1);
}

}  // namespace weft
