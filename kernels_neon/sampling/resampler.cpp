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

// The layout in which the lanes of `route` write a box.
TensorInfo box_layout(const Route& route, const TensorInfo& output) {
  TensorInfo box = one_box_of(output);
  if (!route.stages_output) return box;
  return route.lanes == Lanes::CHANNELS ? box.channels_last() : box.row_major();
}

sampling::Resampling reading_staged(sampling::Resampling resampling, const Route& route,
                                    const TensorInfo& images) {
  if (route.stages_input) resampling.source = sampling::tensor_source(images.channels_last());
  return resampling;
}

// The scratch holds the staged images, then for each thread a workspace and a staged box.
class Resampler final : public IFunction {
 public:
  Resampler(const sampling::Resampling& resampling, const Signature& signature, const Route& route,
            const Device& device)
      : output_(signature.outputs[0]),
        boxes_(reading_staged(resampling, route, signature.inputs[0]), box_layout(route, output_),
               route.lanes, kernels<Kernels>(device.isa)),
        workspace_bytes_(boxes_.workspace(nullptr).bytes),
        thread_bytes_(workspace_bytes_) {
    if (route.stages_input) {
      const TensorInfo& images = signature.inputs[0];
      stage_images_ = make_function(Copy{}, {{images}, {images.channels_last()}}, device);
      images_bytes_ = scratch_for(images);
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
    if (!stage_images_) return run_boxes(call, call.inputs);
    std::array<Buffer, 4> inputs = {call.scratch};
    std::ranges::copy(call.inputs.subspan(1), inputs.begin() + 1);
    stage_images_->run({call.inputs.first(1), {inputs.data(), 1}, {}, call.threads});
    run_boxes(call, {inputs.data(), call.inputs.size()});
  }

 private:
  // Threads share out rows, or whole boxes where those are staged.
  void run_boxes(const Invocation& call, std::span<const Buffer> inputs) const {
    const Shape& shape = output_.shape;
    const std::int64_t height = shape[2];
    const std::int64_t unit = unstage_box_.empty() ? 1 : height;
    const std::int64_t grain = ceil_div(kGrain, unit * shape[1] * shape[3]);
    parallel_ranges(call, shape[0] * height / unit, grain, [&](Range units, int thread) {
      const Buffer memory = call.scratch + images_bytes_ + thread * thread_bytes_;
      BoxResampler::Box box{inputs, boxes_.workspace(memory.as<std::byte>())};
      const Range rows{units.begin * unit, units.end * unit};
      for (std::int64_t index = rows.begin / height; index * height < rows.end; ++index) {
        const std::int64_t top = index * height;
        const Buffer output =
            call.outputs[0] + index * output_.strides[0] * std::int64_t(size_of(output_.type));
        box.output = unstage_box_.empty() ? output : memory + workspace_bytes_;
        boxes_.run(box, index, {std::max(rows.begin - top, {}), std::min(rows.end - top, height)});
        for (const Step& step : unstage_box_) {
          step.run(box.output.as<std::byte>(), output.as<std::byte>(), {0, step.row_count()});
        }
      }
    });
  }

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
      choose_route(sampling::resampling_of(op, signature.inputs).source, signature.outputs[0]);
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
