#include "compute/sampling/resampling.hpp"

#include <algorithm>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft::sampling {

Source tensor_source(const TensorInfo& images) {
  return {images.type,
          images.shape,
          {{.image_stride = images.strides[0],
            .channel_stride = images.strides[1],
            .row_stride = images.strides[2],
            .pixel_stride = images.strides[3],
            .zero_point = static_cast<float>(images.quantization.zero_point())}}};
}

void require_size(const Dims& size) {
  const auto fits = [](std::int64_t side) { return side >= 0 && side <= kMaxSide; };
  require(size.rank() == 2 && std::ranges::all_of(size, fits),
          "size is {}; expected a height and a width from 0 to {}", size, kMaxSide);
}

void require_sides(const Shape& images) {
  require(images[2] <= kMaxSide && images[3] <= kMaxSide,
          "the images are {} by {}; expected sides of at most {}", images[2], images[3], kMaxSide);
}

void require_count(const TensorInfo& count) {
  require_type(count, "the count", {DataType::I32});
  require(count.count() == 1, "the count has shape {}; expected one element", count.shape);
}

float table_entry(const TensorInfo& table, Buffer buffer, std::int64_t row, std::int64_t column) {
  const std::int64_t at = row * table.strides[0] + column * table.strides[1];
  if (table.type == DataType::F32) return buffer.as<const float>()[at];
  return static_cast<float>(load_number(buffer.as<const std::uint16_t>() + at, table.type));
}

bool is_counted(std::span<const Buffer> inputs, std::size_t count_input, std::int64_t box) {
  return count_input >= inputs.size() || box < *inputs[count_input].as<const std::int32_t>();
}

}  // namespace weft::sampling
