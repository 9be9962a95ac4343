#include "compute/reduce/reduce.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace reduce {

std::bitset<kMaxRank> reduced_axes(const Reduce& reduce, int rank) {
  std::bitset<kMaxRank> reduced;
  if (reduce.axes.empty()) return reduced.set();
  for (const std::int64_t axis : resolve_distinct_axes(reduce.axes, "axes", rank)) {
    reduced.set(axis);
  }
  return reduced;
}

std::int64_t term_count(const Reduce& reduce, const Shape& input) {
  const auto reduced = reduced_axes(reduce, input.rank());
  std::int64_t count = 1;
  for (int axis = 0; axis < input.rank(); ++axis) count *= reduced[axis] ? input[axis] : 1;
  return count;
}

float requantization_factor(const Reduce& reduce, const TensorInfo& input,
                            const TensorInfo& output) {
  const double scale = input.quantization.scale();
  double factor = scale / output.quantization.scale();
  if (reduce.kind == Reduction::SUM_SQUARES) factor *= scale;
  if (reduce.kind == Reduction::MEAN) {
    factor /= static_cast<double>(std::max<std::int64_t>(term_count(reduce, input.shape), 1));
  }
  // Finite, so that a sum of zero stays zero.
  return static_cast<float>(std::min<double>(factor, std::numeric_limits<float>::max()));
}

}  // namespace reduce

namespace {

Shape reduced_shape(const Reduce& op, const Shape& input) {
  const auto reduced = reduce::reduced_axes(op, input.rank());
  Shape shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!reduced[axis] || op.keep_dims) shape.push_back(reduced[axis] ? 1 : input[axis]);
  }
  return shape;
}

void check_quantization(const Quantization& quantization, DataType type, std::string_view role) {
  if (!quantization) return;
  require(size_of(type) == 1, "{} is quantised and has type {}; expected u8 or i8", role, type);
  require_one_scale(quantization, role);
  const int lowest = type == DataType::I8 ? -128 : 0;
  const int zero = quantization.zero_point();
  require(zero >= lowest && zero <= lowest + 255, "{} has zero point {}; expected {} to {}", role,
          zero, lowest, lowest + 255);
}

TensorInfo infer_indices(const Reduce& op, const TensorInfo& input) {
  const TensorInfo output(op.index_type, reduced_shape(op, input.shape));
  require_type(output, "the index", {DataType::I64, DataType::I32});
  const std::int64_t terms = reduce::term_count(op, input.shape);
  require(terms > 0, "the reduced axes of {} hold 0 elements; an index needs at least one", input);
  require(op.index_type == DataType::I64 || terms <= std::numeric_limits<std::int32_t>::max(),
          "the reduced axes of {} hold {} elements; expected fewer than 2^31 for an i32 index",
          input, terms);
  return output;
}

}  // namespace

double Reduce::operations(const Signature& signature) const {
  return static_cast<double>(signature.inputs[0].count());
}

template <>
Description describe(const Reduce& op) {
  // In the order of `Reduction`.
  static constexpr std::array kNames = {
      "reduce_sum", "reduce_mean", "reduce_product", "reduce_sum_squares",
      "reduce_min", "reduce_max",  "argmin",         "argmax"};
  return {kNames.at(static_cast<std::size_t>(op.kind)),
          op.axes.empty() ? "all axes" : message("axes {}", op.axes)};
}

template <>
std::vector<TensorInfo> infer(const Reduce& op, Operands inputs) {
  using enum DataType;
  require_input_count(inputs, 1, 1);
  const TensorInfo& input = inputs[0];
  require_type(input, "the input", {F32, F16, BF16, F64, I32, I64, U8, I8});
  check_quantization(input.quantization, input.type, "the input");

  const Quantization& codes = op.output_quantization ? op.output_quantization : input.quantization;
  check_quantization(codes, input.type, "the output");
  require(!reduce::picks_one(op.kind) || codes == input.quantization,
          "the output has scale {} and zero point {}; expected the input's, {} and {}",
          codes.scale(), codes.zero_point(), input.quantization.scale(),
          input.quantization.zero_point());
  if (reduce::gives_index(op.kind)) return {infer_indices(op, input)};
  return {{input.type, reduced_shape(op, input.shape), codes}};
}

}  // namespace weft
