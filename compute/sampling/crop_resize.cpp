#include <algorithm>
#include <cmath>

#include "compute/message.hpp"
#include "compute/sampling/crop_taps.hpp"
#include "compute/sampling/frame.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace sampling {
namespace {

Source source_of(const CropResize& crop, Operands inputs) {
  if (crop.frame) return frame_source(*crop.frame, inputs);
  using enum DataType;
  require_rank(inputs[0], "the input", 4, 4);
  require_type(inputs[0], "the input", {F32, F16, I8, U8, I16, U16, I32, U32});
  require_one_scale(inputs[0].quantization, "the input");
  return tensor_source(inputs[0]);
}

// The number of boxes, from the inputs that follow the images.
std::int64_t check_boxes(Operands inputs) {
  require(inputs.size() >= 2, "got boxes without their image indices; expected both or neither");
  require_type(inputs[0], "the box tensor", {DataType::F32, DataType::F16});
  require_rank(inputs[0], "the box tensor", 2, 2);
  const std::int64_t boxes = inputs[0].shape[0];
  require_shape(inputs[0], "the box tensor", {boxes, 4});
  require_type(inputs[1], "the index tensor", {DataType::I32});
  if (inputs[1].rank() > 0) require_shape(inputs[1], "the index tensor", {boxes});
  if (inputs.size() == 3) require_count(inputs[2]);
  return boxes;
}

void check_normalisation(const CropResize& crop, std::int64_t channels) {
  const auto check = [&](const std::vector<float>& values, std::string_view name) {
    require(values.size() <= 1 || std::ssize(values) == channels,
            "{} has {} values; expected one, or one for each of {} channels", name, values.size(),
            channels);
    for (const float value : values) {
      require(std::isfinite(value), "{} holds {}; expected finite numbers", name, value);
    }
  };
  check(crop.mean, "mean");
  check(crop.deviation, "deviation");
  require(std::ranges::count(crop.deviation, 0.0F) == 0, "deviation holds 0; expected a divisor");
}

std::vector<Level> levels_of(const CropResize& crop, std::int64_t channels, double input_scale) {
  std::vector<Level> levels;
  for (std::int64_t c = 0; c < channels; ++c) {
    const auto of_channel = [&](const std::vector<float>& values, double absent) -> double {
      return values.empty() ? absent : values[values.size() > 1 ? c : 0];
    };
    const double mean = of_channel(crop.mean, 0);
    const double divisor = of_channel(crop.deviation, 1) * crop.quantization.scale();
    levels.push_back({static_cast<float>(mean / input_scale),
                      static_cast<float>(input_scale / divisor),
                      static_cast<float>((crop.outside - mean) / divisor)});
  }
  return levels;
}

struct CropPlacement {
  CropResize crop;
  Shape images;
  std::vector<TensorInfo> tables;  // Boxes, indices and count, as far as they are given.

  std::optional<std::int64_t> operator()(std::span<const Buffer> inputs, std::int64_t box,
                                         AxisWriter rows, AxisWriter columns) const {
    std::array<float, 4> corners = {0, 0, 1, 1};
    std::int64_t image = box;
    if (!tables.empty()) {
      inputs = inputs.last(tables.size());
      if (!is_counted(inputs, 2, box)) return {};
      for (int i = 0; i < 4; ++i) corners[i] = table_entry(tables[0], inputs[0], box, i);
      image =
          inputs[1].as<const std::int32_t>()[tables[1].rank() > 0 ? box * tables[1].strides[0] : 0];
    }
    const bool finite = std::ranges::all_of(corners, [](float v) { return std::isfinite(v); });
    if (!finite || image < 0 || image >= images[0] || images.product() == 0) return {};
    write_crop_taps(crop, images, corners, rows, columns);
    return image;
  }
};

}  // namespace

Resampling resampling_of(const CropResize& crop, Operands inputs) {
  const Source source = source_of(crop, inputs);
  const Operands tables = inputs.subspan(image_input_count(crop));
  const std::int64_t taps = crop.interpolation == Interpolation::NEAREST ? 1 : 2;
  return {.source = source,
          .levels = levels_of(crop, source.shape[1], inputs[0].quantization.scale()),
          .row_limits = {taps, taps * crop.size[0]},
          .column_limits = {taps, taps * crop.size[1]},
          .place = CropPlacement{crop, source.shape, {tables.begin(), tables.end()}},
          .takes_whole_images = tables.empty()};
}

}  // namespace sampling

template <>
Description describe(const CropResize& crop) {
  std::string parameters = message("size {}", crop.size);
  if (crop.frame) parameters += ", from " + sampling::to_string(crop.frame->pixels);
  if (crop.interpolation == Interpolation::NEAREST) parameters += ", nearest";
  if (crop.sampling == CropSampling::HALF_PIXEL) parameters += ", half-pixel";
  if (crop.sampling == CropSampling::COMPUTE_LIBRARY) parameters += ", as Compute Library";
  if (crop.letterbox) parameters += ", letterbox";
  if (!crop.mean.empty() || !crop.deviation.empty()) parameters += ", normalised";
  return {"crop_resize", parameters};
}

template <>
std::vector<TensorInfo> infer(const CropResize& crop, Operands inputs) {
  using namespace sampling;
  const std::size_t planes = image_input_count(crop);
  require_input_count(inputs, planes, planes + 3);
  const Shape images = source_of(crop, inputs).shape;
  require_sides(images);
  require_size(crop.size);
  require(crop.interpolation != Interpolation::BICUBIC,
          "interpolation is bicubic; expected bilinear or nearest");
  check_normalisation(crop, images[1]);
  require_one_scale(crop.quantization, "the output");
  const std::int64_t boxes =
      inputs.size() > planes ? check_boxes(inputs.subspan(planes)) : images[0];
  const TensorInfo output{
      crop.type, {boxes, images[1], crop.size[0], crop.size[1]}, crop.quantization};
  require_type(output, "the output", {DataType::F32, DataType::F16, DataType::U8, DataType::I8});
  return {output};
}

template <>
void reference(const CropResize& crop, Views inputs, Views outputs) {
  sampling::resample_plainly(crop, inputs, outputs[0]);
}

}  // namespace weft
