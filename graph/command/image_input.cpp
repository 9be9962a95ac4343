#include "graph/command/image_input.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include <weft/weft.hpp>

#include "compute/message.hpp"
#include "graph/command/images/image_file.hpp"
#include "graph/command/images/model_input.hpp"

namespace weft::command {
namespace {

using images::kOpen;
using images::Normalization;

Dims scaled(const Dims& size, double scale) {
  const auto side = [&](int axis) {
    return std::max<std::int64_t>(std::llround(static_cast<double>(size[axis]) * scale), 1);
  };
  return {side(0), side(1)};
}

// As Pillow's bilinear filter, which widens where it shrinks.
Value resized(const Value& image, const Dims& size) {
  return resize(image, {.size = size, .antialias = true, .exclude_outside = true});
}

// Cuts the image, or lays bars around it.
Value centred(const Value& image, const Dims& size) {
  constexpr double kBars = 114.0 / 255;  // The grey that YOLO's detectors are trained with.
  const Dims own = image.shape().slice(2, 4);
  return crop(image, {{(own[0] - size[0]) / 2, (own[1] - size[1]) / 2}, size, {}, kBars});
}

Value fitted(const Value& image, const Dims& size, const std::string& fit) {
  const Dims own = image.shape().slice(2, 4);
  const double down = static_cast<double>(size[0]) / static_cast<double>(own[0]);
  const double across = static_cast<double>(size[1]) / static_cast<double>(own[1]);
  if (size[0] == kOpen && size[1] == kOpen) return image;
  if (size[0] == kOpen || size[1] == kOpen)
    return resized(image, scaled(own, std::max(down, across)));
  if (fit.empty() || fit == "stretch") return resized(image, size);
  if (fit == "crop") return resized(centred(image, scaled(size, 1 / std::max(down, across))), size);
  return centred(resized(image, scaled(own, std::min(down, across))), size);
}

Value with_channels(const Value& rgb, std::int64_t channels, bool bgr) {
  if (channels == 3) return bgr ? reverse(rgb, {1}) : rgb;
  const Tensor luma({3, 1, 1}, std::vector{0.299F, 0.587F, 0.114F});
  return reduce_sum(rgb * luma, {1}, {.keep_dims = true});
}

Normalization normalization_of(const ImageOptions& options) {
  for (const float mean : options.mean) {
    require(std::isfinite(mean), "--mean has {}; expected finite numbers", mean);
  }
  for (const float deviation : options.deviation) {
    require(std::isfinite(deviation) && deviation != 0,
            "--std has {}; expected finite numbers to divide by", deviation);
  }
  if (!options.mean.empty() || !options.deviation.empty()) {
    return {options.mean.empty() ? std::vector{0.0F} : options.mean,
            options.deviation.empty() ? std::vector{1.0F} : options.deviation};
  }
  Normalization preset = images::named_normalization(options.normalize);
  if (options.bgr) {
    std::ranges::reverse(preset.mean);
    std::ranges::reverse(preset.deviation);
  }
  return preset;
}

}  // namespace

bool is_image_path(const std::string& path) {
  std::array<char, 6> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return !path.ends_with(".npy") && !path.ends_with(".npz") &&
         std::string_view(start.data(), start.size()) != "\x93NUMPY";
}

Tensor image_input(const std::string& path, const Port& input, bool channels_last,
                   const ImageOptions& options) {
  const Tensor image = images::read_image(path);
  const images::Frame frame = images::frame_of(input, channels_last);
  Graph graph;
  Value x = fitted(graph.input_like("image", image.info), frame.size, options.fit);
  const bool is_told =
      !options.normalize.empty() || !options.mean.empty() || !options.deviation.empty();
  x = images::as_numbers(255 * with_channels(x, frame.channels, options.bgr), input,
                         normalization_of(options), is_told);
  x = expand(frame.channels_last ? transpose(x, {0, 2, 3, 1}) : x, {frame.batch, 1, 1, 1});
  graph.output("input", reshape(x, x.shape().slice(4 - input.info.rank(), 4)));

  Session session{compile(graph, GraphContext{{.target = TargetHint::CPU}})};
  session.run({{"image", image}});
  return Tensor::copy_of(session.output("input"));
}

}  // namespace weft::command
