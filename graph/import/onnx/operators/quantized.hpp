// The inputs of the QLinear operators: codes, each followed by a scale and an optional zero point.
#pragma once

#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>

#include "graph/import/onnx/node.hpp"

namespace weft::onnx {

// A vector of scales, zero points or biases, to broadcast with `inner` axes after its own.
inline Value ahead_of(int inner, const Value& parameter) {
  if (!parameter || parameter.shape().rank() != 1) return parameter;
  Shape shape = Dims::filled(inner + 1, 1);
  shape[0] = -1;
  return reshape(parameter, shape);
}

// The same, but one number has no axes.
inline Value parameter_at(const Node& node, std::size_t index, int inner = 0) {
  const Value& given = node.input(index);
  return given.info().count() == 1 ? reshape(given, {}) : ahead_of(inner, given);
}

inline Value scale_at(const Node& node, std::size_t index, int inner = 0) {
  return cast(parameter_at(node, index, inner), DataType::F32);
}

inline Value zero_point_at(const Node& node, std::size_t index, DataType type, int inner = 0) {
  return node.optional_input(index) ? parameter_at(node, index, inner) : cast(0, type);
}

// What the codes of input `index` stand for. Several scales have `inner` axes after theirs.
inline Value reals_at(const Node& node, std::size_t index, int inner = 0) {
  const Value& codes = node.input(index);
  return dequantize(codes, scale_at(node, index + 1, inner),
                    zero_point_at(node, index + 2, codes.info().type, inner));
}

// The same for the bias of a product, whose operands are inputs 0 and 3.
inline Value bias_at(const Node& node, std::size_t index, float factor = 1) {
  return dequantize(node.input(index), scale_at(node, 1) * scale_at(node, 4) * factor,
                    cast(0, DataType::I32));
}

// `reals` under the scale of input `index`. `type` serves if no zero point follows that.
inline Value codes_as_at(const Node& node, std::size_t index, const Value& reals, DataType type) {
  return quantize(reals, scale_at(node, index), zero_point_at(node, index + 1, type));
}

}  // namespace weft::onnx
