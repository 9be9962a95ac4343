#include "kernels_cl/sampling/resampler.hpp"

#include <algorithm>
#include <limits>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "kernels_cl/items.hpp"
#include "kernels_cl/upload.hpp"
#include "resample.cl.hpp"
#include "resample_arguments.cl.hpp"

namespace weft::opencl::resample {
namespace {

constexpr std::int64_t kMaxLanes = 32;  // A warp.
constexpr std::int64_t kMaxIndex = std::numeric_limits<std::int32_t>::max();

// Of one work-item. On an H100, eight are up to a quarter faster than four.
std::int64_t channels_at_once(const sampling::Source& source) {
  return source.shape[1] <= 3 ? 3 : 8;
}

Geometry geometry_of(const Sampler& sampler, const Shape& images, const Signature& signature) {
  Geometry geometry = sampler.geometry;
  geometry.images = images.product() == 0 ? 0 : images[0];
  geometry.height = images[2];
  geometry.width = images[3];
  geometry.cells_down = signature.outputs[0].shape[2];
  geometry.cells_across = signature.outputs[0].shape[3];
  geometry.has_count = sampler.count < signature.inputs.size();
  geometry.has_boxes = sampler.boxes < signature.inputs.size();
  if (geometry.has_boxes) {
    const TensorInfo& boxes = signature.inputs[sampler.boxes];
    geometry.box_stride = boxes.strides[0];
    geometry.corner_stride = boxes.strides[1];
    geometry.box_scale = boxes.quantization.scale();
    geometry.box_zero_point = boxes.quantization.zero_point();
  }
  return geometry;
}

Arguments arguments_of(const sampling::Source& source, const Sampler& sampler,
                       const Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  Arguments arguments{.geometry = geometry_of(sampler, source.shape, signature),
                      .channels = static_cast<std::uint32_t>(output.shape[1]),
                      .out_zero_point = static_cast<float>(output.quantization.zero_point()),
                      .color = source.color.value_or(sampling::ColorMatrix{})};
  std::ranges::transform(source.planes, arguments.planes, [](const sampling::Plane& plane) {
    return Plane{plane.offset,       plane.image_stride, plane.channel_stride, plane.row_stride,
                 plane.pixel_stride, plane.row_shift,    plane.pixel_shift,    plane.zero_point};
  });
  std::ranges::copy(output.strides, arguments.out_strides);
  const std::int64_t bundles = ceil_div(output.shape[1], channels_at_once(source));
  const bool channels_adjoin = source.planes[0].channel_stride == 1;
  arguments.lanes = channels_adjoin ? std::clamp<std::int64_t>(bundles, 1, kMaxLanes) : 1;
  arguments.chunks = ceil_div(bundles, arguments.lanes);
  arguments.items =
      output.shape[0] * arguments.chunks * output.shape[2] * output.shape[3] * arguments.lanes;
  return arguments;
}

Program program_of(const sampling::Resampling& resampling, const Sampler& sampler,
                   const Signature& signature) {
  const Operands inputs = signature.inputs;
  const DataType output = signature.outputs[0].type;
  return Program(sampler.program)
      .define_storage("IN", resampling.source.type)
      .define_storage("BOX",
                      sampler.boxes < inputs.size() ? inputs[sampler.boxes].type : DataType::F32)
      .define_storage("OUT", output)
      .define("INTEGER_OUT", !is_float(output))
      .define("CHANNELS", channels_at_once(resampling.source))
      .define("COLOR", resampling.source.color.has_value())
      .define("MAXIMUM", resampling.fold == sampling::Fold::MAXIMUM)
      .divide_exactly();
}

class Resampler final : public IFunction {
 public:
  Resampler(const sampling::Resampling& resampling, const Sampler& sampler,
            const Signature& signature, const Device& device)
      : kernel_(device, program_of(resampling, sampler, signature), "resample"),
        arguments_(arguments_of(resampling.source, sampler, signature)),
        levels_(upload(resampling.levels, device)),
        tables_{sampler.boxes, sampler.indices, sampler.count} {
    std::ranges::transform(resampling.source.planes, planes_, &sampling::Plane::input);
    if (sampler.list.empty()) return;
    list_ = upload(sampler.list, device);
  }

  void run(const Invocation& call) override {
    const auto input = [&](std::size_t i) {
      return i < call.inputs.size() ? call.inputs[i] : Buffer{};
    };
    kernel_.launch(call, item_each(kernel_, arguments_.items), input(planes_[0]), input(planes_[1]),
                   input(planes_[2]), input(tables_[0]),
                   list_ ? list_->buffer() : input(tables_[1]), input(tables_[2]), levels_.buffer(),
                   call.outputs[0], arguments_);
  }

 private:
  Kernel kernel_;
  Arguments arguments_;
  Memory levels_;
  std::optional<Memory> list_;
  std::size_t planes_[3] = {};  // The inputs that hold them.
  std::size_t tables_[3];       // Boxes, indices and count.
};

}  // namespace

Program program_with(std::string_view taps) { return {kResampleArgumentsCl, taps, kResampleCl}; }

std::string refusal_of(const Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  if (output.count() > kMaxIndex || signature.inputs[0].shape[0] > kMaxIndex) {
    return message("{} from {} has more than {} elements or images", output, signature.inputs[0],
                   kMaxIndex);
  }
  return {};
}

std::unique_ptr<IFunction> make_resampler(const sampling::Resampling& resampling,
                                          const Sampler& sampler, const Signature& signature,
                                          const Device& device) {
  return std::make_unique<Resampler>(resampling, sampler, signature, device);
}

}  // namespace weft::opencl::resample
