// Products of 8-bit codes: those of floats, with a coding.
#include <algorithm>

#include "compute/quantized/products.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/fusion.hpp"
#include "kernels_cl/dense/select.hpp"

namespace weft::opencl {
namespace dense {
namespace {

StepRounding in_steps(const Rounding& rounding) {
  return {rounding.zero_point, static_cast<float>(rounding.low - rounding.zero_point),
          static_cast<float>(rounding.high - rounding.zero_point)};
}

std::int32_t flip_of(const TensorInfo& codes) { return codes.type == DataType::I8 ? kSignFlip : 0; }

Rules rules_for(const Requantization& epilogue, Operands inputs) {
  Rules rules{.x_zero_point = inputs[0].quantization.zero_point(),
              .product = in_steps(Rounding(epilogue.result)),
              .weight_flip = flip_of(inputs[1]),
              .has_residual = epilogue.residual.has_value(),
              .has_lookup = epilogue.activation.has_value(),
              .gives_floats = epilogue.result.type == DataType::F32};
  if (!epilogue.residual) {
    rules.only_saturates =
        !epilogue.activation && rules.product.low == 0 && rules.product.high == 255;
    return rules;
  }
  const CodeFormula sum = residual_formula(epilogue, inputs.back());
  rules.with_residual = in_steps(sum.rounding);
  rules.product_factor = sum.x_factor;
  rules.residual_factor = sum.y_factor;
  rules.residual_flip = flip_of(inputs.back());
  rules.residual_zero_point = sum.y_zero_point + rules.residual_flip;
  return rules;
}

std::shared_ptr<const Coding> coding_of(const Requantization& epilogue, Operands inputs) {
  const TensorInfo& weights = inputs[1];
  Coding coding{rules_for(epilogue, inputs), {}, {}};
  std::vector<std::int32_t>& zero_points = coding.weight_zero_points;
  for (std::size_t i = 0; i < std::max<std::size_t>(weights.quantization.channels(), 1); ++i) {
    coding.factors.push_back(sum_factor(epilogue, inputs[0], weights, i));
    zero_points.push_back(zero_point_of(weights, i) + flip_of(weights));
  }
  if (std::ranges::count(zero_points, zero_points[0]) == std::ssize(zero_points)) {
    zero_points.resize(1);
  }
  if (epilogue.activation) std::ranges::copy(epilogue.activation->table, coding.lookup.begin());
  return std::make_shared<const Coding>(std::move(coding));
}

template <class Op>
Selection select_for_codes(Op geometry, const Requantization& epilogue, Signature signature,
                           const Device& device) {
  geometry.epilogue.residual = epilogue.residual.has_value();
  const auto coding = coding_of(epilogue, signature.inputs);
  return select_product(geometry, coding, std::move(signature), device);
}

}  // namespace

Member member_of(const QuantizedConv& conv, Signature signature) {
  Member member{conv.conv, std::move(signature)};
  member.conv.epilogue.residual = conv.epilogue.residual.has_value();
  member.coding = coding_of(conv.epilogue, member.signature.inputs);
  return member;
}

}  // namespace dense

template <>
Selection select(const QuantizedConv& op, Signature signature, const Device& device) {
  return dense::select_for_codes(op.conv, op.epilogue, std::move(signature), device);
}

template <>
Selection select(const QuantizedMatMul& op, Signature signature, const Device& device) {
  return dense::select_for_codes(MatMul{op.transpose_b}, op.epilogue, std::move(signature), device);
}

}  // namespace weft::opencl
