#include <array>

#include "compute/copy/lower.hpp"
#include "compute/host_memory.hpp"
#include "kernels_neon/copy/steps.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/sampling/box_resampler.hpp"

namespace weft::cpu::resample {
namespace {

// Output elements that are worth another thread: some ten microseconds.
constexpr std::int64_t kGrain = 16384;

std::size_t scratch_for(const TensorInfo& info) {
  return round_up(info.bytes(), HostMemory::kAlignment);
}

TensorInfo one_box_of(TensorInfo output) {
  output.shape[0] = 1;
  return output;
}

TensorInfo one_group_of(TensorInfo tensor, const Route& route) {
  if (route.group > 0) tensor.shape[1] = route.group;
  return tensor;
}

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
        boxes_(reading_staged(resampling, route, images_), box_layout(route, output_), route.lanes,
               kernels<Kernels>(device.isa)),
        workspace_bytes_(boxes_.workspace(nullptr).bytes),
        thread_bytes_(workspace_bytes_) {
    if (route.stages_input) {
      stage_images_ = make_function(Copy{}, {{images_}, {images_.channels_last()}}, device);
      images_bytes_ = scratch_for(images_);
    }
    if (route.stages_output && output_.count() > 0) {
      Signature copy{{box_layout(route, output_)}, {one_box_of(output_)}};
      unstage_box_ = plan_steps(lower(Copy{}, copy).moves, kernels<CopyKernels>(device.isa));
      thread_bytes_ += scratch_for(copy.outputs[0]);
    }
  }

  std::size_t scratch_bytes(int threads) const override {
    return images_bytes_ + threads * thread_bytes_;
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
  // Threads share out rows, or whole boxes where those are staged.
  void run_boxes(const Invocation& call, std::span<const Buffer> inputs,
                 std::int64_t first_channel) const {
    const Shape& shape = output_.shape;
    const std::int64_t height = shape[2];
    const std::int64_t unit = unstage_box_.empty() ? 1 : height;
    const std::int64_t grain = ceil_div(kGrain, unit * shape[1] * shape[3]);
    const Buffer outputs = call.outputs[0] + first_channel * byte_stride(output_, 1);
    parallel_ranges(call, shape[0] * height / unit, grain, [&](Range units, int thread) {
      const Buffer memory = call.scratch + images_bytes_ + thread * thread_bytes_;
      BoxResampler::Box box{inputs, boxes_.workspace(memory.as<std::byte>()), first_channel};
      const Range rows{units.begin * unit, units.end * unit};
      for (std::int64_t index = rows.begin / height; index * height < rows.end; ++index) {
        const std::int64_t top = index * height;
        const Buffer output = outputs + index * byte_stride(output_, 0);
        box.output = unstage_box_.empty() ? output : memory + workspace_bytes_;
        box.destination = output;
        boxes_.run(box, index, {std::max(rows.begin - top, {}), std::min(rows.end - top, height)});
        for (const Step& step : unstage_box_) {
          step.run(box.output.as<std::byte>(), output.as<std::byte>(), {0, step.row_count()});
        }
      }
    });
  }

  std::int64_t channels_;
  TensorInfo images_;  // One group of channels, as is `output_`.
  TensorInfo output_;
  BoxResampler boxes_;
  std::unique_ptr<IFunction> stage_images_;
  std::vector<Step> unstage_box_;
  std::size_t images_bytes_ = 0;
  std::size_t workspace_bytes_;
  std::size_t thread_bytes_;
};

template <class Op>
Selection select_resampler(const Op& op, Signature signature, const Device& device) {
  const Route route =
      choose_route(sampling::resampling_of(op, signature.inputs), signature.outputs[0]);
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

WEFT_SELECT_EACH_RESAMPLING_OPERATOR()

}  // namespace weft::cpu
