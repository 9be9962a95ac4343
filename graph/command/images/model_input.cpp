#include "graph/command/images/model_input.hpp"

#include <algorithm>

#include <weft/weft.hpp>

#include "compute/message.hpp"

namespace weft::images {
namespace {

bool counts_channels(std::int64_t extent) { return extent == 1 || extent == 3; }

Value normalized(const Value& pixels, const Port& input, const Normalization& normalization) {
  const auto per_channel = [&](const std::vector<float>& values) {
    const std::int64_t count = std::ssize(values);
    require(count == 1 || count == pixels.shape()[1],
            "the normalisation has {} values; expected one, or one for each channel of \"{}\", {}",
            count, input.name, input.info);
    return Tensor({count, 1, 1}, values);
  };
  return (pixels - per_channel(normalization.mean)) / per_channel(normalization.deviation);
}

}  // namespace

Frame frame_of(const Port& input, bool prefers_last) {
  const auto expect = [&](bool holds) {
    require(holds,
            "input \"{}\" is {}; an image needs numbers with 1 or 3 channels before or after the "
            "height and width",
            input.name, input.info);
  };
  const int rank = input.info.rank();
  expect((rank == 3 || rank == 4) && input.info.type != DataType::BOOL);
  Shape shape = Dims::filled(4 - rank, 1);
  for (int axis = 0; axis < rank; ++axis) {
    shape.push_back(input.dimensions[axis].empty() ? input.info.shape[axis] : kOpen);
  }
  // [N, H, W] is a batch of grey images.
  if (rank == 3 && shape[1] == kOpen && !counts_channels(shape[3])) shape[1] = 1;
  const bool is_clear = counts_channels(shape[1]) != counts_channels(shape[3]);
  const bool last = is_clear ? counts_channels(shape[3]) : prefers_last;
  const std::int64_t channels = shape[last ? 3 : 1];
  expect(channels == kOpen || counts_channels(channels));
  return {std::max<std::int64_t>(shape[0], 1), channels == kOpen ? 3 : channels,
          last ? shape.slice(1, 3) : shape.slice(2, 4), last};
}

Normalization named_normalization(std::string_view name) {
  if (name == "none") return {{0}, {1}};
  if (name == "signed") return {{127.5F}, {127.5F}};
  if (name == "imagenet") return {{123.675F, 116.28F, 103.53F}, {58.395F, 57.12F, 57.375F}};
  return {{0}, {255}};
}

Value as_numbers(const Value& pixels, const Port& input, const Normalization& normalization,
                 bool insists) {
  const TensorInfo& info = input.info;
  if (is_float(info.type)) return cast(normalized(pixels, input, normalization), info.type);
  if (info.quantization && (insists || size_of(info.type) > 1)) {
    return quantize(normalized(pixels, input, normalization), info.type, info.quantization);
  }
  require(!insists || normalization == named_normalization("none"),
          "input \"{}\" is {} and not quantised, so it takes pixels that are not normalised",
          input.name, info);
  const Value codes = round(pixels) - (info.type == DataType::I8 ? 128.0F : 0.0F);
  if (!info.quantization) return cast(codes, info.type);
  const auto zero = static_cast<float>(info.quantization.zero_point());
  return quantize((codes - zero) * info.quantization.scale(), info.type, info.quantization);
}

}  // namespace weft::images
