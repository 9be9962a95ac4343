#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/normalize.hpp>
#include <weft/nodes/pool.hpp>

#include "compute/message.hpp"
#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(BatchNorm);
WEFT_OPERATOR_NODE(Lrn);
WEFT_OPERATOR_NODE(Softmax);

namespace {

PoolOptions in_map_window(std::int64_t size, int spatial_axes, int axes) {
  PoolOptions options{.window = Dims::filled(spatial_axes, 1),
                      .padding = Dims::filled(2 * spatial_axes, 0),
                      .count_padding = true};
  for (int axis = spatial_axes - axes; axis < spatial_axes; ++axis) {
    options.window[axis] = size;
    options.padding[axis] = (size - 1) / 2;
    options.padding[spatial_axes + axis] = size / 2;
  }
  return options;
}

// x / (bias + alpha rms^2)^beta as one chain, so that a narrow type never holds the square.
Elementwise damping(const Lrn& lrn) {
  using enum ElementOp;
  enum : int {
    X,
    RMS,
    ALPHA,
    BIAS,
    EXPONENT,
    SQUARE,
    WEIGHTED,
    BASE,
    LOG_BASE,
    LOG_FACTOR,
    FACTOR
  };
  return {2,
          {{.op = CONSTANT, .alpha = lrn.alpha},
           {.op = CONSTANT, .alpha = lrn.bias},
           {.op = CONSTANT, .alpha = -lrn.beta},
           {MUL, RMS, RMS},
           {MUL, SQUARE, ALPHA},
           {ADD, WEIGHTED, BIAS},
           {LOG, BASE},
           {MUL, LOG_BASE, EXPONENT},
           {EXP, LOG_FACTOR},
           {MUL, X, FACTOR}}};
}

}  // namespace

Value softmax(const Value& x, std::int64_t axis) { return add_operator(Softmax{axis}, {x}); }

Value log_softmax(const Value& x, std::int64_t axis) {
  return add_operator(Softmax{.axis = axis, .log = true}, {x});
}

Value lrn(const Value& x, const Lrn& options) { return add_operator(options, {x}); }

Value lrn_in_map(const Value& x, const Lrn& options, int axes) {
  const Operand input = x.info();
  infer(options, {&input, 1});
  const int spatial_axes = input.rank() - 2;
  require(axes >= 1 && axes <= spatial_axes && spatial_axes <= 3,
          "lrn_in_map: axes is {} and the input {}; expected that many spatial axes, from 1 to 3",
          axes, input.shape);
  return elementwise(damping(options),
                     {x, l2_pool(x, in_map_window(options.size, spatial_axes, axes))});
}

Value batch_norm(const Value& x, const Value& scale, const Value& bias, const Value& mean,
                 const Value& variance, const BatchNorm& options) {
  return add_operator(options, {x, scale, bias, mean, variance});
}

}  // namespace weft
