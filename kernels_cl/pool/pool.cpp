#include "compute/pool/pool.hpp"

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/depthwise.hpp"
#include "kernels_cl/elementwise/lanes.hpp"
#include "kernels_cl/first_refusal.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/pool/direct_pool.hpp"
#include "lanes.cl.hpp"
#include "pool.cl.hpp"

namespace weft::opencl {
namespace {

// `Axis` and `Pooling` of pool.cl.
struct Axis {
  std::int64_t in_stride, out_stride;
  std::int32_t input, output, size, stride, dilation, before, after, unused;
};

struct Pooling {
  Axis axes[3];
  std::int64_t in_batch, in_channel, out_batch, out_channel;
  std::int32_t channels, channel_groups, channels_last, kind, count_padding, items;
};

std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

Pooling pooling_for(const Pool& pool, const TensorInfo& in, const TensorInfo& out, int width) {
  const Window window = pool_window(pool, in.shape).with_rank(3);
  const std::int64_t groups = ceil_div(in.shape[1], width);
  Pooling pooling{.axes = {},
                  .in_batch = in.strides[0],
                  .in_channel = in.strides[1],
                  .out_batch = out.strides[0],
                  .out_channel = out.strides[1],
                  .channels = narrow(in.shape[1]),
                  .channel_groups = narrow(groups),
                  .channels_last = in.strides[1] == 1,
                  .kind = static_cast<std::int32_t>(pool.kind),
                  .count_padding = pool.options.count_padding,
                  .items = narrow(in.shape[0] * groups * window.output.product())};
  for (int axis = -3; axis < 0; ++axis) {
    const bool exists = axis + in.rank() >= 2;
    pooling.axes[axis + 3] = {exists ? in.strides[axis] : 0, exists ? out.strides[axis] : 0,
                              narrow(window.input[axis]),    narrow(window.output[axis]),
                              narrow(window.size[axis]),     narrow(window.stride[axis]),
                              narrow(window.dilation[axis]), narrow(window.before[axis]),
                              narrow(window.after[axis]),    0};
  }
  return pooling;
}

class DirectPool final : public IFunction {
 public:
  DirectPool(const Pool& pool, const Signature& signature, Kernel kernel, int width, Memory mean)
      : kernel_(std::move(kernel)),
        mean_(std::move(mean)),
        pooling_(pooling_for(pool, signature.inputs[0], signature.outputs[0], width)) {}

  void run(const Invocation& call) override {
    kernel_.launch(call, item_each(kernel_, pooling_.items, kLargeGroup), call.inputs[0],
                   call.outputs[0], mean_.buffer(), pooling_);
  }

 private:
  Kernel kernel_;
  Memory mean_;
  Pooling pooling_;
};

std::string position_refusal(const Window& window) {
  for (int axis = 0; axis < window.rank(); ++axis) {
    const std::int64_t padded = window.before[axis] + window.input[axis] + window.after[axis];
    if (padded + window.dilation[axis] > INT32_MAX) {
      return message("spatial axis {} spans {} with its padding; the kernel takes at most {}", axis,
                     padded, INT32_MAX - window.dilation[axis]);
    }
  }
  return {};
}

}  // namespace

std::string direct_pool_refusal(const Pool& pool, const Signature& signature) {
  return first_refusal({pool_refusal(signature), item_count_refusal(signature.outputs[0]),
                        position_refusal(pool_window(pool, signature.inputs[0].shape))});
}

std::unique_ptr<IFunction> direct_pool(const Pool& pool, const Signature& signature,
                                       const Device& device, Program program, Memory mean) {
  const int width = lane_count(device.info(), signature.inputs[0].type);
  program.define("WIDTH", width)
      .define("T", to_string(signature.inputs[0].type))
      .define("OUT", to_string(signature.outputs[0].type));
  return std::make_unique<DirectPool>(pool, signature, Kernel(device, program, "pool"), width,
                                      std::move(mean));
}

template <>
Selection select(const Pool& pool, Signature signature, const Device& device) {
  if (std::string refusal = direct_pool_refusal(pool, signature); !refusal.empty())
    return {refusal};
  if (pool.kind == PoolKind::MAX) {
    const Window window = pool_window(pool, signature.inputs[0].shape);
    if (auto tiled = dense::select_max_pool(window, signature, device)) return *tiled;
  }
  return {.kernel = "direct pool",
          .signature = std::move(signature),
          .make = [pool, &device](const Signature& accepted) {
            return direct_pool(pool, accepted, device, {kLanesCl, kPoolCl});
          }};
}

}  // namespace weft::opencl
