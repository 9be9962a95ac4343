#include "compute/copy/codes.hpp"

#include "compute/elements.hpp"
#include "compute/message.hpp"

namespace weft {

bool has_scales_along(const TensorInfo& tensor, int axis) {
  return tensor.quantization.channels() > 1 && tensor.quantization.axis() == axis;
}

void require_no_scales_along(const TensorInfo& tensor, int axis) {
  require(!has_scales_along(tensor, axis),
          "the input {} has a scale per index of axis {}, which this operator changes; expected "
          "one scale, or scales along an axis that stays",
          tensor, axis);
}

Quantization pick_channels(const Quantization& quantization, int axis, std::int64_t count,
                           std::int64_t first, std::int64_t step) {
  if (count == 0) return {quantization.scale(), quantization.zero_point()};
  std::vector<float> scales(count);
  std::vector<std::int32_t> zero_points(count);
  for (std::int64_t i = 0; i < count; ++i) {
    scales[i] = quantization.scale(first + i * step);
    zero_points[i] = quantization.zero_point(first + i * step);
  }
  return {std::move(scales), std::move(zero_points), axis};
}

std::uint64_t repeated_code(const TensorInfo& tensor, double real, std::size_t channel) {
  std::uint64_t bits = 0;
  const Quantization& all = tensor.quantization;
  const TensorView word(&bits,
                        {tensor.type,
                         {static_cast<std::int64_t>(sizeof bits / size_of(tensor.type))},
                         all ? Quantization(all.scale(channel), all.zero_point(channel)) : all});
  for (std::int64_t i = 0; i < word.info.count(); ++i) store_real(word, {i}, real);
  return bits;
}

void require_one_code(const TensorInfo& tensor, double real) {
  const std::uint64_t code = repeated_code(tensor, real);
  for (std::size_t channel = 1; channel < tensor.quantization.channels(); ++channel) {
    require(repeated_code(tensor, real, channel) == code,
            "the fill value {} has different codes in channels 0 and {} of {}; expected one code",
            real, channel, tensor);
  }
}

}  // namespace weft
