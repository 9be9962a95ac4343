// The plain data of separable resampling. Kernel files may include it.
#pragma once

#include <cstdint>

namespace weft::sampling {

// Below this, float32 resolves a quarter of a pixel even in the difference of two coordinates.
inline constexpr std::int32_t kMaxSide = 1 << 20;

// A source pixel along one axis, and its share of an output position.
struct Tap {
  std::int32_t pixel;
  float weight;
};

// An output position along one axis. Its taps ascend or descend.
struct Cell {
  std::int32_t first;  // In the axis's list of taps.
  std::int32_t count;
  float coverage;  // The share that the taps stand for; the rest is the fill. 0 without taps.
};

// Writes the cells of an axis one after another, into memory that the caller has sized.
class AxisWriter {
 public:
  AxisWriter(Cell* cells, Tap* taps) : cells_(cells), taps_(taps) {}

  void add(std::int32_t pixel, float weight) { taps_[end_++] = {pixel, weight}; }
  void end_cell(float coverage = 1) {
    *cells_++ = {first_, end_ - first_, end_ > first_ ? coverage : 0};
    first_ = end_;
  }

 private:
  Cell* cells_;
  Tap* taps_;
  std::int32_t first_ = 0;
  std::int32_t end_ = 0;
};

// How the terms of a cell, weight times pixel, combine.
enum class Fold : std::uint8_t { WEIGHTED_SUM, MAXIMUM };

// From luma Y and chroma P and Q, less their zero points, to three channels clamped to [0, 255]:
// luma Y + first_q Q, (luma Y + middle_p P) + middle_q Q, and luma Y + last_p P.
struct ColorMatrix {
  float luma;
  float first_q;
  float middle_p;
  float middle_q;
  float last_p;
};

// What becomes of one channel's folded value v: x = (v - mean) gain, and where the coverage is
// below 1, fill + (x - fill) coverage. Integer outputs round that, then add their zero point.
struct Level {
  float mean;
  float gain;
  float fill;
};

}  // namespace weft::sampling
