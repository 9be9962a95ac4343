#include <limits>

#include <weft/operators/grid_sample.hpp>

#include "compute/message.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/sampling/grid_kernels.hpp"

namespace weft::cpu {
namespace resample {
namespace {

constexpr std::int64_t kMaxImageElements = std::numeric_limits<std::int32_t>::max();

// Output elements that are worth another thread: some ten microseconds.
constexpr std::int64_t kGrain = 8192;

std::int64_t spatial_size(const TensorInfo& tensor) {
  return tensor.shape.slice(2, tensor.rank()).product();
}

// Gathering lane by lane costs several times what a transpose does, so many channels are worth
// having last unless few of their pixels are read.
bool wants_channels_last(const TensorInfo& images, const TensorInfo& output) {
  constexpr std::int64_t kManyChannels = 8;
  constexpr std::int64_t kPixelsPerPoint = 8;
  if (images.strides[1] == 1) return images.shape[1] > 2;
  return images.shape[1] >= kManyChannels &&
         spatial_size(output) >= spatial_size(images) / kPixelsPerPoint;
}

GridJob job_of(const GridSample& sample, const Signature& signature, bool channels_last) {
  const TensorInfo& images = signature.inputs[0];
  GridJob job{};
  job.interpolation = sample.interpolation;
  job.pads_with_zeros = sample.padding == GridPadding::ZEROS;
  job.reflects = sample.padding == GridPadding::REFLECTION;
  job.align_corners = sample.align_corners;
  job.axes = images.rank() - 2;
  for (int axis = 0; axis < job.axes; ++axis) {
    job.sides[axis] = static_cast<std::int32_t>(images.shape[-1 - axis]);
    job.strides[axis] = static_cast<std::int32_t>(images.strides[-1 - axis]);
  }
  job.channels = images.shape[1];
  job.channel_stride = images.strides[1];
  job.channels_last = channels_last;
  job.points = spatial_size(signature.outputs[0]);
  job.to_stride = channels_last ? job.channels : job.points;
  job.has_half_grid = signature.inputs[1].type == DataType::F16;
  return job;
}

// All three tensors are dense, with the batch outermost.
class GridSampler final : public IFunction {
 public:
  GridSampler(const GridJob& job, const TensorInfo& images, const GridKernels& kernels)
      : job_(job),
        images_(images),
        sample_(images.type == DataType::F16 ? kernels.sample_halves : kernels.sample_floats) {}

  void run(const Invocation& call) override {
    if (images_.count() == 0) return;
    parallel_ranges(call, images_.shape[0] * job_.points, ceil_div(kGrain, job_.channels),
                    [&](Range points, int /*thread*/) {
                      while (points.size() > 0) points.begin += run_in_one_image(call, points);
                    });
  }

 private:
  // Gives how many of `points` it did.
  std::int64_t run_in_one_image(const Invocation& call, Range points) const {
    const auto bytes = static_cast<std::int64_t>(size_of(images_.type));
    const std::int64_t image = points.begin / job_.points;
    const std::int64_t first = points.begin % job_.points;
    const std::int64_t to =
        image * job_.channels * job_.points + first * (job_.channels_last ? job_.channels : 1);
    GridJob job = job_;
    job.image = (call.inputs[0] + image * images_.strides[0] * bytes).as<void>();
    job.grid = (call.inputs[1] + points.begin * job.axes * (job.has_half_grid ? 2 : 4)).as<void>();
    job.to = (call.outputs[0] + to * bytes).as<void>();
    job.points = std::min(points.size(), job_.points - first);
    sample_(job);
    return job.points;
  }

  GridJob job_;  // For a whole image, without its tensors.
  TensorInfo images_;
  void (*sample_)(const GridJob&);
};

}  // namespace
}  // namespace resample

template <>
Selection select(const GridSample& sample, Signature signature, const Device& device) {
  using namespace resample;
  Operand& images = signature.inputs[0];
  TensorInfo& output = signature.outputs[0];
  if (images.shape.slice(1, images.rank()).product() > kMaxImageElements) {
    return {.refusal = message("an image of {} has more than {} elements", images.shape,
                               kMaxImageElements)};
  }
  const bool channels_last = wants_channels_last(images, output);
  images.lay_out_as(channels_last || images.strides[1] == 1 ? images.channels_last()
                                                            : images.row_major());
  signature.inputs[1].lay_out_as(signature.inputs[1].row_major());
  output = channels_last ? output.channels_last() : output.row_major();
  return {.kernel = channels_last ? "grid channels" : "grid points",
          .signature = std::move(signature),
          .make = [sample, channels_last, isa = device.isa](const Signature& accepted) {
            return std::make_unique<GridSampler>(job_of(sample, accepted, channels_last),
                                                 accepted.inputs[0], kernels<GridKernels>(isa));
          }};
}

}  // namespace weft::cpu
