#include "kernels_cl/dense/depthwise.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/handle.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/items.hpp"

namespace weft::opencl::dense {
namespace {

constexpr int kMostTaps = 7;
constexpr int kMostLanes = 8;

// depthwise.cl mirrors this.
struct Depthwise {
  std::int64_t x_start = 0, bias_start = 0, residual_start = 0, y_start = 0;
  Divisor vectors, pieces, lines;
  std::uint32_t items, channels, width, input_width, input_height;
  std::uint32_t left, top, line_stride, has_bias;
  std::uint32_t alignment;  // The bitwise OR of all strides, in bytes.
  std::array<std::int32_t, 3> x, residual, y;
  float low, high;
};

Depthwise arguments_for(const Problem& problem, const DepthwiseSchedule& schedule) {
  const Product& product = problem.product;
  const auto& [pixels, lines, planes, images] = product.row_axes;
  const auto& [across, down, deep] = product.window;
  const Divisor vectors(product.columns / schedule.lanes);
  const Divisor pieces(ceil_div(pixels.extent.value, schedule.pixels));
  std::uint32_t alignment = product.pixel_alignment;
  for (const Axis& axis : product.row_axes) alignment |= axis.residual | axis.y;
  return {.vectors = vectors,
          .pieces = pieces,
          .lines = lines.extent,
          .items = vectors.value * pieces.value * lines.extent.value * images.extent.value,
          .channels = product.columns,
          .width = pixels.extent.value,
          .input_width = across.input,
          .input_height = down.input,
          .left = across.before,
          .top = down.before,
          .line_stride = down.stride,
          .has_bias = product.has_bias,
          .alignment = alignment * static_cast<std::uint32_t>(size_of(problem.type)),
          .x = {across.x, down.x, images.x},
          .residual = {pixels.residual, lines.residual, images.residual},
          .y = {pixels.y, lines.y, images.y},
          .low = product.low,
          .high = product.high};
}

// Without weights it takes the maximum.
class DepthwiseFunction final : public IFunction {
 public:
  DepthwiseFunction(const Problem& problem, const DepthwiseSchedule& schedule,
                    std::shared_ptr<const Memory> weights, const Device& device)
      : arguments_(arguments_for(problem, schedule)),
        has_residual_(problem.product.has_residual),
        type_(problem.type),
        bias_type_(problem.bias_type),
        result_type_(problem.result_type),
        weights_(std::move(weights)),
        coding_(problem, device),
        kernel_(device,
                weights_ ? program_for(problem, schedule)
                         : max_pool_program(problem, schedule, device.info()),
                "depthwise"),
        grid_(item_each(kernel_, arguments_.items)) {}

  void run(const Invocation& call) override {
    const Handle x = open(call.inputs[0], type_, arguments_.x_start);
    const Handle y = open(call.outputs[0], result_type_, arguments_.y_start);
    if (!weights_) return kernel_.launch(call, grid_, arguments_, x, y);
    const Handle weights = open(*weights_);
    const Handle bias =
        open(arguments_.has_bias ? call.inputs[2] : Buffer{}, bias_type_, arguments_.bias_start);
    if (!has_residual_)
      return coding_.launch(kernel_, call, grid_, arguments_, x, y, weights, bias);
    const Handle residual = open(call.inputs.back(), type_, arguments_.residual_start);
    coding_.launch(kernel_, call, grid_, arguments_, x, y, weights, bias, residual);
  }

 private:
  Depthwise arguments_;
  bool has_residual_;
  DataType type_;
  DataType bias_type_;
  DataType result_type_;
  std::shared_ptr<const Memory> weights_;
  DeviceCoding coding_;
  Kernel kernel_;
  Grid grid_;
};

bool suits_the_form(const Problem& problem) {
  const Product& product = problem.product;
  const auto& [across, down, deep] = product.window;
  const std::uint32_t taps = across.taps.value;
  const bool usual_window = taps >= 2 && taps <= kMostTaps && down.taps.value == taps &&
                            across.stride <= 2 && across.dilation == 1 && down.dilation == 1 &&
                            deep.stride == 0;
  const std::uint32_t group = product.channels.value;
  return problem.sliding && problem.constant_weights && usual_window && product.matrices > 0 &&
         product.depth > 0 && kMostLanes % group == 0 && product.filters_per_group.value == group &&
         product.channel_stride == 1 && product.columns % 2 == 0;
}

bool is_within_reach(const TensorInfo& tensor) {
  return tensor.count() > 0 && tensor.count() <= kMaxIndex && is_reachable(tensor);
}

}  // namespace

std::optional<DepthwiseSchedule> depthwise_schedule_for(const Problem& problem,
                                                        const DeviceInfo& device) {
  const Product& product = problem.product;
  if (device.is_cpu || !suits_the_form(problem)) return std::nullopt;
  // Measured on an H100, over the layers of MobileNets and EfficientNet at batch 1 and 32.
  constexpr std::int64_t kOutputsToFillAUnit = 4000;
  const bool is_large =
      std::int64_t{product.rows} * product.columns >= kOutputsToFillAUnit * device.compute_units;
  const bool is_small = product.window[0].taps.value <= 3;
  DepthwiseSchedule schedule{.pixels = 1, .lanes = 4};
  const std::uint32_t group = product.channels.value;
  if (is_large && product.window[0].stride == 1) schedule.pixels = is_small ? 4 : 7;
  if (is_large && group > 1) schedule.pixels = 4;  // They share the many weights.
  if ((is_large && is_small && problem.type != DataType::F32) || group == kMostLanes) {
    schedule.lanes = kMostLanes;
  }
  while (product.columns % schedule.lanes != 0) schedule.lanes /= 2;
  return schedule;
}

std::vector<DepthwiseSchedule> depthwise_candidates(const Problem& problem) {
  std::vector<DepthwiseSchedule> schedules;
  if (!suits_the_form(problem)) return schedules;
  const std::uint32_t columns = problem.product.columns;
  for (const int lanes : {2, 4, kMostLanes}) {
    if (columns % lanes != 0 || (lanes == 2 && columns % 4 == 0)) continue;
    if (lanes % problem.product.channels.value != 0) continue;
    for (const int pixels : {1, 4, 7}) schedules.push_back({pixels, lanes});
  }
  return schedules;
}

std::string name_of(const Problem& problem, const DepthwiseSchedule& schedule) {
  const bool has_groups = problem.product.channels.value > 1;
  return message("{} {}x{}", has_groups ? "small groups" : "depthwise", schedule.pixels,
                 schedule.lanes);
}

std::unique_ptr<IFunction> make_product(const Problem& problem, const DepthwiseSchedule& schedule,
                                        const Operand& weights, const Device& device) {
  return std::make_unique<DepthwiseFunction>(
      problem, schedule, upload_panels(problem, problem.product.columns, *weights.constant, device),
      device);
}

std::optional<Selection> select_max_pool(const Window& window, const Signature& signature,
                                         const Device& device) {
  const TensorInfo& x = signature.inputs[0];
  const TensorInfo& y = signature.outputs[0];
  if (window.dilation != Dims{1, 1} || std::ranges::max(window.size) > kMostTaps ||
      y.strides[1] != 1 || !is_within_reach(x) || !is_within_reach(y)) {
    return std::nullopt;
  }
  // A convolution of the same geometry. The signature gives the output's size, so the padding after
  // the input only has to be enough for one window.
  const Conv conv{
      window.stride, {window.before[0], window.before[1], kMostTaps, kMostTaps}, {}, x.shape[1]};
  const TensorInfo filters{x.type, {x.shape[1], 1, window.size[0], window.size[1]}};
  Problem problem = problem_of(conv, {{x, filters}, {y}, ConvolutionMethod::DIRECT});
  problem.constant_weights = true;
  const auto schedule = depthwise_schedule_for(problem, device.info());
  if (!schedule) return std::nullopt;
  return Selection{.kernel = message("max pool {}x{}", schedule->pixels, schedule->lanes),
                   .signature = signature,
                   .make = [problem, schedule = *schedule, &device](const Signature& /*accepted*/) {
                     return std::make_unique<DepthwiseFunction>(problem, schedule, nullptr, device);
                   }};
}

}  // namespace weft::opencl::dense
