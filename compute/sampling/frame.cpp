#include "compute/sampling/frame.hpp"

#include <array>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft::sampling {
namespace {

using enum PixelFormat;

// Where the frame lies in an input: the axes are [images,] rows, pixels[, components].
class PlaneReader {
 public:
  PlaneReader(PixelFormat format, Operands inputs) : format_(format), inputs_(inputs) {
    const int rank = format == NV12 || format == NV21 || format == I420 ? 2 : 3;
    require_rank(inputs[0], role(0), rank, rank + 1);
    row_axis_ = inputs[0].rank() - rank;
  }

  Shape shape() const {
    const Shape& first = inputs_[0].shape;
    return {row_axis_ == 1 ? first[0] : 1, 3, first[row_axis_], first[row_axis_ + 1]};
  }

  // Component `component` of an input that has `components` per pixel (0 for no such axis) and is
  // subsampled by `shift`.
  Plane plane(int input, int components, int component, int shift = 0) const {
    const TensorInfo& info = inputs_[input];
    Shape expected = inputs_[0].shape.slice(0, row_axis_);
    for (const std::int64_t side : shape().slice(2, 4))
      expected.push_back(ceil_div(side, 1 << shift));
    if (components > 0) expected.push_back(components);
    require_type(info, role(input), {DataType::U8});
    require_shape(info, role(input), expected);
    require(!info.quantization, "{} is quantised; expected plain bytes", role(input));
    return {.input = input,
            .offset = component * info.strides[-1],
            .image_stride = row_axis_ == 1 ? info.strides[0] : 0,
            .row_stride = info.strides[row_axis_],
            .pixel_stride = info.strides[row_axis_ + 1],
            .row_shift = shift,
            .pixel_shift = shift};
  }

 private:
  std::string role(int input) const {
    return message("plane {} of the {} frame", input, to_string(format_));
  }

  PixelFormat format_;
  Operands inputs_;
  int row_axis_;
};

// Y, U and V.
std::vector<Plane> yuv_planes(PixelFormat format, const PlaneReader& reader) {
  if (format == I420) {
    return {reader.plane(0, 0, 0), reader.plane(1, 0, 0, 1), reader.plane(2, 0, 0, 1)};
  }
  if (format != YUYV) {
    const int u = format == NV12 ? 0 : 1;
    return {reader.plane(0, 0, 0), reader.plane(1, 2, u, 1), reader.plane(1, 2, 1 - u, 1)};
  }
  require(reader.shape()[3] % 2 == 0, "the YUYV frame is {} pixels wide; expected an even number",
          reader.shape()[3]);
  const Plane luma = reader.plane(0, 2, 0);
  Plane u = reader.plane(0, 2, 1);
  u.pixel_stride *= 2;
  u.pixel_shift = 1;
  Plane v = u;
  v.offset += luma.pixel_stride;
  return {luma, u, v};
}

// For planes Y, U, V and channels R, G, B.
ColorMatrix color_matrix(const FrameFormat& format) {
  // The shares of red and blue in luma, in the order of `YuvMatrix`.
  constexpr std::array kShares = {std::pair{0.299, 0.114}, std::pair{0.2126, 0.0722},
                                  std::pair{0.2627, 0.0593}};
  const auto [red, blue] = kShares.at(static_cast<std::size_t>(format.matrix));
  const bool limited = format.range == YuvRange::LIMITED;
  const double chroma = limited ? 255.0 / 224 : 1;
  const double red_v = 2 * (1 - red) * chroma;
  const double blue_u = 2 * (1 - blue) * chroma;
  const double green = 1 - red - blue;
  return {.luma = limited ? 255.0F / 219 : 1,
          .first_q = static_cast<float>(red_v),
          .middle_p = static_cast<float>(-blue_u * blue / green),
          .middle_q = static_cast<float>(-red_v * red / green),
          .last_p = static_cast<float>(blue_u)};
}

Source yuv_source(const FrameFormat& format, const PlaneReader& reader) {
  std::vector<Plane> planes = yuv_planes(format.pixels, reader);
  planes[0].zero_point = format.range == YuvRange::LIMITED ? 16 : 0;
  planes[1].zero_point = planes[2].zero_point = 128;
  ColorMatrix matrix = color_matrix(format);
  if (format.to_bgr) {
    std::swap(planes[1], planes[2]);
    matrix = {matrix.luma, matrix.last_p, matrix.middle_q, matrix.middle_p, matrix.first_q};
  }
  return {DataType::U8, reader.shape(), planes, matrix};
}

}  // namespace

std::size_t image_input_count(const CropResize& crop) {
  const PixelFormat format = crop.frame ? crop.frame->pixels : RGB;
  if (format == I420) return 3;
  return format == NV12 || format == NV21 ? 2 : 1;
}

Source frame_source(const FrameFormat& format, Operands inputs) {
  const PixelFormat pixels = format.pixels;
  const PlaneReader reader(pixels, inputs);
  if (pixels >= NV12) return yuv_source(format, reader);
  const bool reversed = (pixels == BGR || pixels == BGRA) != format.to_bgr;
  Plane plane = reader.plane(0, pixels >= RGBA ? 4 : 3, reversed ? 2 : 0);
  plane.channel_stride = (reversed ? -1 : 1) * inputs[0].strides[-1];
  return {DataType::U8, reader.shape(), {plane}};
}

std::string to_string(PixelFormat format) {
  constexpr std::array kNames = {"RGB", "BGR", "RGBA", "BGRA", "NV12", "NV21", "I420", "YUYV"};
  return kNames.at(static_cast<std::size_t>(format));
}

}  // namespace weft::sampling
