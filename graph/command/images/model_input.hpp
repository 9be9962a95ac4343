// What a model's input wants of an image.
#pragma once

#include <string_view>

#include <weft/model.hpp>
#include <weft/value.hpp>

namespace weft::images {

inline constexpr std::int64_t kOpen = -1;

// What a model's input is, as a batch of images.
struct Frame {
  std::int64_t batch;
  std::int64_t channels;
  Dims size;  // Height and width; each may be `kOpen`.
  bool channels_last;
};

// `prefers_last` decides where the shape allows both. Throws if the input holds no images.
Frame frame_of(const Port& input, bool prefers_last);

// Turns a pixel from 0 to 255 into (pixel - mean) / deviation. Each has one value, or one for each
// channel.
struct Normalization {
  std::vector<float> mean;
  std::vector<float> deviation;

  bool operator==(const Normalization&) const = default;
};

// "none", "signed" or "imagenet"; else from 0 to 1.
Normalization named_normalization(std::string_view name);

// Pixels [N, C, H, W] from 0 to 255, in the type of `input`. Unless the caller `insists` on the
// normalisation, 8-bit codes are the pixels: they span what the model was calibrated on.
Value as_numbers(const Value& pixels, const Port& input, const Normalization& normalization,
                 bool insists = false);

}  // namespace weft::images
