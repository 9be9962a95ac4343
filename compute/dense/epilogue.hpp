// What convolution and matrix product share: the bias, the residual and the activation.
#pragma once

#include <optional>
#include <span>

#include <weft/operators/elementwise.hpp>

namespace weft {

inline bool is_empty(const Epilogue& epilogue) {
  return !epilogue.residual && epilogue.activation.steps.empty();
}

// The operands after the two factors are the bias, if any, and then the residual, if any.
// `epilogue` is an `Epilogue` or a `Requantization`.
bool has_bias(const auto& epilogue, std::size_t input_count) {
  return input_count == (epilogue.residual ? 4U : 3U);
}

// Checks the number of inputs and that all have one float type.
void check_dense_inputs(const Epilogue& epilogue, Operands inputs);

// Checks the bias, which runs along `bias_axis` of the output, and the residual.
void check_epilogue(const Epilogue& epilogue, Operands inputs, const Shape& output, int bias_axis);

// Applies bias and epilogue to the row-major `sums`, and stores them.
void finish_reference(const Epilogue& epilogue, Views inputs, std::span<const double> sums,
                      const TensorView& output, int bias_axis);

struct Bounds {
  float low;
  float high;
};

// The activation as one clamp, which a tile applies in registers; nothing if it is more than that.
// The identity is a clamp to the infinities.
std::optional<Bounds> as_clamp(const Elementwise& activation);

}  // namespace weft
