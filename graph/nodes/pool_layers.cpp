// The pools that are made of other operators.
#include <algorithm>
#include <cmath>

#include <weft/layer.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/nodes/pool.hpp>
#include <weft/nodes/reduce.hpp>

#include "compute/budget.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/pool/pool.hpp"
#include "compute/shape_rules.hpp"
#include "graph/nodes/precision.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

// The same windows with their overhang as padding, so that every mean has one divisor.
PoolOptions with_whole_windows(const Window& window) {
  PoolOptions options{window.size, window.stride, window.before, window.dilation};
  options.count_padding = true;
  for (int axis = 0; axis < window.rank(); ++axis) {
    const std::int64_t end =
        window.source(axis, window.output[axis] - 1, window.size[axis] - 1) + 1;
    options.padding.push_back(std::max<std::int64_t>(end - window.input[axis], 0));
  }
  return options;
}

// [taps, windows]: where each tap lies in a channel. One in the padding repeats the window's first
// real tap, so it neither changes the maximum nor comes before it.
Tensor tap_positions(const Window& window) {
  const std::int64_t windows = window.output.product();
  const TensorInfo info(DataType::I64, {window.size.product(), windows});
  spend_work(kPlainStep * static_cast<double>(info.count()));
  const Tensor table(info);
  std::int64_t* column = table.elements<std::int64_t>().data();
  std::vector<std::int64_t> real;
  for_each_index(window.output, [&](const Dims& at) {
    real.clear();
    for_each_index(window.size, [&](const Dims& tap) {
      std::int64_t position = 0;
      for (int axis = 0; axis < window.rank(); ++axis) {
        const std::int64_t source = window.source(axis, at[axis], tap[axis]);
        if (source < 0 || source >= window.input[axis]) return;
        position = position * window.input[axis] + source;
      }
      real.push_back(position);
    });
    require(!real.empty(), "max_pool_indices: the window at {} holds nothing but padding", at);
    real.resize(window.size.product(), real.front());
    for (std::int64_t tap = 0; tap < std::ssize(real); ++tap) column[tap * windows] = real[tap];
    ++column;
  });
  return table;
}

}  // namespace

Value lp_pool(const Value& x, float p, const PoolOptions& options) {
  require(p > 0 && std::isfinite(p), "lp_pool: p is {}; expected a positive number", p);
  require_float(x.info(), "lp_pool: the input");
  const auto build = [p, options](const Values& in) -> Values {
    const Value wide = widened(in[0]);
    const PoolOptions whole = with_whole_windows(pool_window({.options = options}, wide.shape()));
    const auto taps = static_cast<float>(TensorInfo(DataType::U8, whole.window).count());
    const Value norms = p == 2   ? l2_pool(wide, whole) * std::sqrt(taps)
                        : p == 1 ? average_pool(abs(wide), whole) * taps
                                 : pow(average_pool(pow(abs(wide), p), whole) * taps, 1 / p);
    return {cast(norms, in[0].info().type)};
  };
  return add_layer({.build = build, .type = "lp_pool"}, {x}).front();
}

Value max_pool_indices(const Value& x, const PoolOptions& options) {
  const auto build = [pool = Pool{PoolKind::MAX, options}](const Values& in) -> Values {
    const Operand input = in[0].info();
    const Shape shape = infer(pool, {&input, 1}).front().shape;
    const Window window = pool_window(pool, input.shape);
    const std::int64_t pixels = window.input.product();
    const std::int64_t channels = shape[0] * shape[1];
    const Tensor offsets(TensorInfo{DataType::I64, {channels, 1}});
    const std::span<std::int64_t> starts = offsets.elements<std::int64_t>();
    for (std::int64_t channel = 0; channel < channels; ++channel)
      starts[channel] = channel * pixels;

    const Tensor positions = tap_positions(window);
    const Value taps = gather(reshape(in[0], {channels, pixels}), positions, 1);
    const Value found = gather_elements(positions, argmax(taps, {1}), 0);
    return {reshape(found + offsets, shape)};
  };
  return add_layer({.build = build, .type = "max_pool_indices"}, {x}).front();
}

Value max_unpool(const Value& x, const Value& indices, const Shape& size) {
  const auto build = [size](const Values& in) -> Values {
    const TensorInfo input = in[0].info();
    require_rank(input, "max_unpool: the input", size.rank() + 2, size.rank() + 2);
    require_shape(in[1].info(), "max_unpool: the indices", input.shape);
    const Shape shape = joined(input.shape.slice(0, 2), size);
    const Tensor zero(TensorInfo{input.type, {}, input.quantization});
    store_real(zero, {}, 0);
    const Value zeros = expand(zero, {TensorInfo(input.type, shape).count()});
    const Shape flat{input.count()};
    return {reshape(scatter_elements(zeros, reshape(in[1], flat), reshape(in[0], flat)), shape)};
  };
  return add_layer({.build = build, .type = "max_unpool"}, {x, indices}).front();
}

}  // namespace weft
