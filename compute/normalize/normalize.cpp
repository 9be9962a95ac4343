#include "compute/normalize/normalize.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/normalize/slices.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

bool is_in_slice(const Normalize& op, std::int64_t axis, int rank) {
  return axis >= resolve_axis(op.first_axis, rank) && axis <= resolve_axis(op.last_axis, rank);
}

std::optional<NormLayout> layout_of(const Normalize& op, const TensorInfo& x, Operands parameters) {
  if (x.count() == 0) return NormLayout{.outer = 0};
  const Strides varies = parameters.empty() ? Dims::filled(x.rank(), 0)
                                            : broadcast_strides(parameters[0].row_major(), x.shape);
  std::array<std::int64_t, 4> runs{1, 1, 1, 1};  // The odd ones lie within a slice.
  std::size_t run = 0;
  std::int64_t repeat = x.count();
  std::int64_t period = 1;
  for (const std::int64_t axis : x.axis_order()) {
    if (x.shape[axis] == 1) continue;
    if (is_in_slice(op, axis, x.rank()) != (run % 2 == 1)) ++run;
    if (run == runs.size()) return std::nullopt;
    runs[run] *= x.shape[axis];
    if (varies[axis] == 0) continue;
    if (period > 1 && repeat != x.strides[axis] * x.shape[axis]) return std::nullopt;
    repeat = x.strides[axis];
    period *= x.shape[axis];
  }
  const NormLayout layout{runs[0], runs[1], runs[2], runs[3], repeat, period};
  if (repeat < layout.inner() && repeat * period > layout.inner()) return std::nullopt;
  return layout;
}

void normalize_slice(const Normalize& op, std::vector<double>& slice) {
  const auto count = static_cast<double>(slice.size());
  double sum = 0;
  for (const double x : slice) sum += x;
  double squares = 0;
  for (double& x : slice) {
    if (op.norm == Norm::STANDARD) x -= sum / count;
    squares += x * x;
  }
  const double norm = op.norm == Norm::L2 ? std::max<double>(std::sqrt(squares), op.epsilon)
                                          : std::sqrt(squares / count + op.epsilon);
  for (double& x : slice) x /= norm;
}

}  // namespace

NormLayout settle_layouts(const Normalize& op, Signature& signature) {
  Operand& x = signature.inputs[0];
  const std::span<Operand> parameters = std::span(signature.inputs).subspan(1);
  if (!layout_of(op, x.in_order(x.axis_order()), parameters)) x.lay_out_as(x.row_major());
  ask_for_one_dense_layout(signature);
  const NormLayout layout = *layout_of(op, x, parameters);
  for (Operand& parameter : parameters) {
    for (int axis = -parameter.rank(); axis < 0 && x.count() > 0; ++axis) {
      if (parameter.shape[axis] > 1) parameter.strides[axis] = x.strides[axis] / layout.repeat;
    }
  }
  return layout;
}

NormFormula formula_of(const Normalize& op, const NormLayout& layout) {
  if (op.norm == Norm::L2) return {false, 1, 0, op.epsilon};
  return {op.norm == Norm::STANDARD, 1 / static_cast<float>(layout.length * layout.width),
          op.epsilon, 0};
}

template <>
Description describe(const Normalize& op) {
  const char* const name = op.norm == Norm::STANDARD ? "standard"
                           : op.norm == Norm::RMS    ? "rms"
                                                     : "l2";
  return {"normalize", message("{}, axes {} to {}", name, op.first_axis, op.last_axis)};
}

template <>
std::vector<TensorInfo> infer(const Normalize& op, Operands inputs) {
  require_input_count(inputs, 1, 3);
  const Operand& x = inputs[0];
  require_float(x, "the input");
  require(op.norm <= Norm::L2, "{} is not a norm", static_cast<int>(op.norm));
  require(op.epsilon >= 0, "epsilon is {}; expected zero or more", op.epsilon);
  require(resolve_axis(op.first_axis, x.rank()) <= resolve_axis(op.last_axis, x.rank()),
          "the axes run from {} to {}; expected the lower one first", op.first_axis, op.last_axis);
  for (const Operand& parameter : inputs.subspan(1)) {
    require_type(parameter, "the scale or the bias", {DataType::F32});
    require_shape(parameter, "the bias", inputs[1].shape);
    require(broadcast_shapes(parameter.shape, x.shape) == x.shape &&
                layout_of(op, x.row_major(), inputs.subspan(1)),
            "the scale has shape {}; expected one that broadcasts to {} and varies along adjacent "
            "axes, which do not cross the end of axis {}",
            parameter.shape, x.shape, op.last_axis);
  }
  return {{x.type, x.shape}};
}

template <>
void reference(const Normalize& op, Views inputs, Views outputs) {
  const Shape& shape = inputs[0].info.shape;
  Shape starts = shape;
  Shape extents = shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    (is_in_slice(op, axis, shape.rank()) ? starts : extents)[axis] = 1;
  }
  std::vector<TensorView> parameters;
  for (const TensorView& input : inputs.subspan(1))
    parameters.push_back(broadcast_to(input, shape));
  for_each_index(starts, [&](const Dims& start) {
    const auto each_element = [&](const auto& body) {
      for_each_index(extents, [&](Dims index) {
        for (int axis = 0; axis < shape.rank(); ++axis) index[axis] += start[axis];
        body(index);
      });
    };
    std::vector<double> slice;
    each_element([&](const Dims& index) { slice.push_back(real_at(inputs[0], index)); });
    normalize_slice(op, slice);
    auto next = slice.begin();
    each_element([&](const Dims& index) {
      const double scale = parameters.empty() ? 1 : real_at(parameters[0], index);
      const double bias = parameters.size() < 2 ? 0 : real_at(parameters[1], index);
      store_real(outputs[0], index, *next++ * scale + bias);
    });
  });
}

}  // namespace weft
