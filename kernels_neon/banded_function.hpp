// A function over images that can compute its output a band at a time, so that the next function
// can read each band while it is in cache.
#pragma once

#include <algorithm>
#include <vector>

#include <weft/function.hpp>

#include "compute/arithmetic.hpp"
#include "compute/window.hpp"

namespace weft::cpu {

// The pixels that a band may touch, counted line by line through all images. Neither end of either
// range ever moves back from one band to the next.
struct Reach {
  Range reads;  // Of input 0.
  Range writes;
};

class IBandedFunction : public IFunction {
 public:
  static constexpr std::size_t kMostInputs = 5;

  // Empty if this function cannot run in bands after all.
  virtual std::vector<Reach> bands() const = 0;
  // On the calling thread, with the scratch for one thread.
  virtual void run_band(std::int64_t band, const Invocation& call) const = 0;
};

// Of a band that writes these pixels under a flat `window` of rank 3, and reads whole lines: those
// that it needs, and `extra_lines` below them.
inline Reach reach_of(const Window& window, Range pixels, std::int64_t extra_lines = 0) {
  const auto input_pixel = [&](std::int64_t pixel, std::int64_t tap, std::int64_t further) {
    const std::int64_t line = pixel / window.output[2];
    const std::int64_t source = window.source(1, line % window.output[1], tap) + further;
    const std::int64_t height = window.input[1];
    return (line / window.output[1] * height + std::clamp<std::int64_t>(source, 0, height)) *
           window.input[2];
  };
  return {{input_pixel(pixels.begin, 0, 0),
           input_pixel(pixels.end - 1, window.size[1] - 1, 1 + extra_lines)},
          pixels};
}

inline bool is_flat(const Window& window) { return window.input[0] == 1 && window.output[0] == 1; }

}  // namespace weft::cpu
