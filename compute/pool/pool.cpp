#include "compute/pool/pool.hpp"

#include <cmath>

#include "compute/elements.hpp"
#include "compute/elementwise/broadcast.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

bool is_byte(DataType type) { return type == DataType::I8 || type == DataType::U8; }

Shape pooled_shape(const Shape& input, const Window& window) {
  return joined(input.slice(0, 2), window.output);
}

WindowTotals totals_at(const Pool& pool, const Window& window, const double* channel,
                       const Dims& position) {
  WindowTotals totals;
  for_each_index(window.size, [&](const Dims& tap) {
    std::int64_t offset = 0;
    bool inside = true;
    for (int axis = 0; axis < window.rank(); ++axis) {
      const std::int64_t source = window.source(axis, position[axis], tap[axis]);
      if (source >= window.input[axis] + window.after[axis]) return;
      inside = inside && source >= 0 && source < window.input[axis];
      if (inside) offset = offset * window.input[axis] + source;
    }
    if (inside || pool.options.count_padding) ++totals.count;
    if (!inside) return;
    const double value = channel[offset];
    if (value > totals.largest || std::isnan(value)) totals.largest = value;
    totals.sum += pool.kind == PoolKind::L2 ? value * value : value;
  });
  return totals;
}

}  // namespace

Window pool_window(const Pool& pool, const Shape& input) {
  const PoolOptions& options = pool.options;
  const Window window = resolve_window(input, {options.window, options.stride, options.padding,
                                               options.dilation, options.ceil_mode});
  require_padding_within_limit(window);
  return window;
}

void for_each_window(const Pool& pool, const TensorView& input,
                     const std::function<void(const Dims&, const WindowTotals&)>& body) {
  const Shape& shape = input.info.shape;
  const Window window = pool_window(pool, shape);
  const std::vector<double> x = to_reals(input);
  for_each_index(pooled_shape(shape, window), [&](const Dims& index) {
    const double* channel = x.data() + (index[0] * shape[1] + index[1]) * window.input.product();
    body(index, totals_at(pool, window, channel, index.slice(2, index.rank())));
  });
}

std::string pool_refusal(const Signature& signature) {
  return is_byte(signature.inputs[0].type) ? "" : float_lanes_refusal(signature);
}

double Pool::operations(const Signature& signature) const {
  auto count = static_cast<double>(signature.outputs[0].count());
  for (const std::int64_t size : options.window) count *= static_cast<double>(size);
  return count;
}

template <>
Description describe(const Pool& pool) {
  const PoolOptions& options = pool.options;
  std::string parameters = message("window {}", options.window);
  if (!options.stride.empty()) parameters += message(", stride {}", options.stride);
  if (!options.padding.empty()) parameters += message(", padding {}", options.padding);
  if (!options.dilation.empty()) parameters += message(", dilation {}", options.dilation);
  if (options.ceil_mode) parameters += ", ceil mode";
  if (options.count_padding) parameters += ", padding counted";
  if (pool.kind == PoolKind::MAX) return {"max_pool", parameters};
  return {pool.kind == PoolKind::AVERAGE ? "average_pool" : "l2_pool", parameters};
}

template <>
std::vector<TensorInfo> infer(const Pool& pool, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Operand& x = inputs[0];
  require(is_float(x.type) || (pool.kind == PoolKind::MAX && is_byte(x.type)),
          "the input has type {}; expected a float type, or i8 or u8 for a maximum", x.type);
  require(x.quantization.axis() < 2, "the input has scales along axis {}; expected axis 0 or 1",
          x.quantization.axis());
  return {{x.type, pooled_shape(x.shape, pool_window(pool, x.shape)), x.quantization}};
}

template <>
void reference(const Pool& pool, Views inputs, Views outputs) {
  for_each_window(pool, inputs[0], [&](const Dims& index, const WindowTotals& totals) {
    if (pool.kind == PoolKind::MAX) return store_real(outputs[0], index, totals.largest);
    const double mean = totals.count > 0 ? totals.sum / static_cast<double>(totals.count) : 0;
    store_real(outputs[0], index, pool.kind == PoolKind::L2 ? std::sqrt(mean) : mean);
  });
}

}  // namespace weft
