#include <array>

#include "compute/addressable.hpp"
#include "compute/copy/lower.hpp"
#include "compute/host_memory.hpp"
#include "compute/sampling/repeats.hpp"
#include "kernels_neon/copy/steps.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/sampling/box_resampler.hpp"

namespace weft::cpu::resample {
namespace {

// Output elements that are worth another thread: some ten microseconds.
constexpr std::int64_t kGrain = 16384;

std::size_t scratch_for(std::size_t bytes) { return round_up(bytes, HostMemory::kAlignment); }

std::int64_t byte_stride(const TensorInfo& tensor, int axis) {
  return tensor.strides[axis] * std::int64_t(size_of(tensor.type));
}

// The layout in which the lanes of `route` write a box.
TensorInfo box_layout(const Route& route, const TensorInfo& output) {
  TensorInfo box = one_box_of(output);
  if (!route.stages_output) return box;
  return route.lanes == Lanes::CHANNELS ? box.channels_last() : box.row_major();
}

sampling::Resampling reading_staged(sampling::Resampling resampling, const Route& route,
                                    const TensorInfo& images) {
  if (route.stages_input) {
    resampling.source.planes = sampling::tensor_source(images.channels_last()).planes;
  }
  return resampling;
}

// The scratch holds a group of the staged images, then for each thread a workspace and a staged
// box.
class Resampler final : public IFunction {
 public:
  Resampler(const sampling::Resampling& resampling, const Signature& signature, const Route& route,
            const Device& device)
      : channels_(signature.outputs[0].shape[1]),
        images_(one_group_of(signature.inputs[0], route)),
        output_(one_group_of(signature.outputs[0], route)),
        kernels_(kernels<Kernels>(route.isa)),
        streams_(route.streams),
        strips_(route.strips),
        boxes_(reading_staged(resampling, route, images_), box_layout(route, output_), route.lanes,
               kernels_) {
    Arrays sizes;
    boxes_.box_in(sizes);
    thread_bytes_ = sizes.bytes;
    if (route.stages_input) {
      stage_images_ = make_function(Copy{}, {{images_}, {images_.channels_last()}}, device);
      images_bytes_ = scratch_for(images_.bytes());
    }
    if (route.stages_output && output_.count() > 0) {
      Signature copy{{box_layout(route, output_)}, {one_box_of(output_)}};
      unstage_box_ = plan_steps(lower(Copy{}, copy).moves, kernels<CopyKernels>(device.isa));
      box_bytes_ = copy.outputs[0].bytes();
      thread_bytes_ += (streams_ ? 2 : 1) * scratch_for(box_bytes_);
    }
  }

  std::size_t scratch_bytes(int threads) const override {
    return addressable(images_bytes_ + threads * thread_bytes_);
  }

  void run(const Invocation& call) override {
    if (output_.count() == 0) return;
    if (!stage_images_) return run_boxes(call, call.inputs, 0);
    std::array<Buffer, 4> inputs = {call.scratch};
    std::ranges::copy(call.inputs.subspan(1), inputs.begin() + 1);
    const std::int64_t group = output_.shape[1];
    for (std::int64_t done = 0; done < channels_; done += group) {
      const std::int64_t first_channel = std::min(done, channels_ - group);
      const Buffer images = call.inputs[0] + first_channel * byte_stride(images_, 1);
      stage_images_->run({{&images, 1}, {inputs.data(), 1}, {}, call.threads});
      run_boxes(call, {inputs.data(), call.inputs.size()}, first_channel);
    }
  }

 private:
  // Threads share out rows, or whole boxes where those are staged. Each strip is a turn through
  // them.
  void run_boxes(const Invocation& call, std::span<const Buffer> inputs,
                 std::int64_t first_channel) const {
    const Shape& shape = output_.shape;
    const std::int64_t height = shape[2];
    const bool is_staged = !unstage_box_.empty();
    const std::int64_t unit = is_staged ? height : 1;
    const std::int64_t grain = ceil_div(kGrain, unit * shape[1] * shape[3]);
    const Buffer outputs = call.outputs[0] + first_channel * byte_stride(output_, 1);
    const bool is_aligned =
        reinterpret_cast<std::uintptr_t>(outputs.as<void>()) % kStreamedBytes == 0;
    parallel_ranges(
        call, strips_ * shape[0] * height / unit, strips_ * grain, [&](Range units, int thread) {
          const Buffer memory = call.scratch + images_bytes_ + thread * thread_bytes_;
          Arrays arrays{memory.as<std::byte>()};
          BoxResampler::Box box = boxes_.box_in(arrays);
          box.inputs = inputs;
          box.first_channel = first_channel;
          box.streams = streams_ && !is_staged && is_aligned;
          const Range rows{units.begin * unit, units.end * unit};
          for (std::int64_t turn = rows.begin / height; turn * height < rows.end; ++turn) {
            const std::int64_t top = turn * height;
            const std::int64_t index = turn % shape[0];
            if (strips_ > 1) box.source_rows = piece_of(images_.shape[2], strips_, turn / shape[0]);
            const Buffer output = outputs + index * byte_stride(output_, 0);
            box.output = is_staged ? memory + arrays.bytes : output;
            boxes_.run(box, index,
                       {std::max(rows.begin - top, {}), std::min(rows.end - top, height)});
            if (is_staged) unstage(box.output.as<std::byte>(), output.as<std::byte>());
          }
          if (streams_) kernels_.finish_streaming();
        });
  }

  // A streamed box takes its final layout behind the staged one, so that it leaves in order.
  void unstage(std::byte* staged, std::byte* output) const {
    std::byte* const rearranged = streams_ ? staged + scratch_for(box_bytes_) : output;
    for (const Step& step : unstage_box_) step.run(staged, rearranged, {0, step.row_count()});
    if (streams_) kernels_.copy_streaming(output, rearranged, box_bytes_);
  }

  std::int64_t channels_;
  TensorInfo images_;  // One group of channels, as is `output_`.
  TensorInfo output_;
  Kernels kernels_;
  bool streams_;
  std::int64_t strips_;
  BoxResampler boxes_;
  std::unique_ptr<IFunction> stage_images_;
  std::vector<Step> unstage_box_;
  std::size_t images_bytes_ = 0;
  std::size_t box_bytes_ = 0;
  std::uint64_t thread_bytes_;
};

template <class Op>
Selection select_resampler(const Op& op, Signature signature, const Device& device) {
  const Route route =
      choose_route(sampling::resampling_of(op, signature.inputs), signature.outputs[0], device);
  return {.kernel = to_string(route),
          .signature = std::move(signature),
          .make = [op, route, device](const Signature& accepted) {
            return std::make_unique<Resampler>(sampling::resampling_of(op, accepted.inputs),
                                               accepted, route, device);
          }};
}

}  // namespace
}  // namespace weft::cpu::resample

namespace weft::cpu {

WEFT_SELECT_EACH_BOX_OPERATOR()

template <>
Selection select(const Resize& resize, Signature signature, const Device& device) {
  const auto copy = sampling::as_copy(resize, signature);
  return copy && resample::repeats_faster_by_copy(signature.inputs[0], signature.outputs[0], device)
             ? sampling::from_copy(select(Copy{}, *copy, device), std::move(signature))
             : resample::select_resampler(resize, std::move(signature), device);
}

}  // namespace weft::cpu
