// What else becomes of a convolution's results, straight after they are stored.
#pragma once

#include <cstdint>

namespace weft::cpu {

// All tensors are dense, with channels last, but for the partner.
struct Sequel {
  // Takes a rectangle of the results: so many pixels by so many channels.
  using Kernel = void (*)(const Sequel& sequel, const float* first, std::int64_t pixels,
                          std::int64_t channels);

  Kernel kernel = nullptr;
  const float* results = nullptr;
  std::int64_t channels = 0;
  const float* partner = nullptr;
  std::int64_t partner_stride = 0;  // From pixel to pixel.
  float* to = nullptr;
};

struct SequelKernels {
  // Writes the channels of the partner and of the results in turn.
  Sequel::Kernel take_in_turn;
  // Writes the mean of each line. A rectangle must be one whole line.
  Sequel::Kernel average;
};

}  // namespace weft::cpu
