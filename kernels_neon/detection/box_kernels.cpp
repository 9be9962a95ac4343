// The anchor grid and the decode step. No multiplication here is fused; plans.hpp says why.
#include "kernels_neon/detection/conversion.hpp"
#include "kernels_neon/simd/permute.hpp"
#include "kernels_neon/simd/repeat.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

using namespace detection;

// Boxes decoded at a time, so that a block's buffers stay in L1. A buffer has room for rois, which
// also leaves room for a vector past the last box.
constexpr std::int64_t kBlockBoxes = 256;
using BlockBuffer = float[5 * kBlockBoxes];

struct Pair {
  Floats first;
  Floats second;
};

template <int Half>
struct HalvesOfBoxes {
  static constexpr int of(int lane) { return lane / 2 * 2 + Half + lane % 2 * (kFloatLanes / 2); }
};

// Two vectors of whole boxes become one with each box's first two numbers and one with its other
// two, or the reverse. x and y stay side by side, so one formula serves both.
WEFT_INLINE Pair exchange_halves(Pair pair) {
  const auto a = bit_cast<Register<double>>(pair.first);
  const auto b = bit_cast<Register<double>>(pair.second);
  return {bit_cast<Floats>(permute<HalvesOfBoxes<0>>(a, b)),
          bit_cast<Floats>(permute<HalvesOfBoxes<1>>(a, b))};
}

// Both take up to two vectors' worth of numbers.
WEFT_INLINE Pair load_halves(const float* from, std::int64_t count) {
  if (count <= kFloatLanes) return exchange_halves({load_first<Floats>(from, count), Floats{}});
  return exchange_halves(
      {load<Floats>(from), load_first<Floats>(from + kFloatLanes, count - kFloatLanes)});
}

WEFT_INLINE void store_halves(float* to, Pair halves, std::int64_t count) {
  const Pair boxes = exchange_halves(halves);
  if (count <= kFloatLanes) return store_first(to, boxes.first, count);
  store(to, boxes.first);
  store_first(to + kFloatLanes, boxes.second, count - kFloatLanes);
}

// exp(x) / 2.
WEFT_INLINE Floats halved_exp(Floats x) {
  // The sum is rounded to an integer, and its low bits are the biased exponent of 2^(n - 1).
  constexpr float kShifter = 0x1.8p23F + 126;
  const Floats shifted = x * kInverseLn2 + kShifter;
  const Floats n = shifted - kShifter;
  const Floats r = x - n * kLn2High - n * kLn2Low;
  Floats series = floats(kExpSeries[0]);
#pragma GCC unroll 8
  for (std::size_t i = 1; i < sizeof kExpSeries / sizeof(float); ++i) {
    series = series * r + kExpSeries[i];
  }
  return series * bit_cast<Floats>(bit_cast<Register<std::uint32_t>>(shifted) << 23);
}

// One box for each delta.
void decode_floats(const DecodePlan& shared_plan, const float* boxes, const float* deltas,
                   float* output, std::int64_t count) {
  const DecodePlan plan = shared_plan;  // No store can change a copy, so it stays in registers.
  const Floats per_shift = repeat_two(plan.inverse_weights);
  const Floats per_growth = repeat_two(plan.inverse_weights + 2);
  const Floats top = repeat_two(plan.top);
  const auto finish = [&](Floats corner) {
    return clamp(corner, floats(plan.low), top) * plan.output_scale;
  };
  for_each_vector<2 * kFloatLanes>(4 * count, [&](std::int64_t at, auto numbers) {
    const Pair box = load_halves(boxes + at, numbers);
    Floats center = box.first * plan.box_scale;
    Floats size = box.second * plan.box_scale;
    if (plan.centered == 0) {
      size = size - center + plan.extra_pixel;
      center += 0.5F * size;
    }
    const Pair delta = load_halves(deltas + at, numbers);
    center += delta.first * per_shift * size;
    const Floats growth =
        clamp(delta.second * per_growth, floats(kLeastExponent), floats(plan.clip));
    const Floats half = halved_exp(growth) * size;
    store_halves(output + at, {finish(center - half), finish(center + half - plan.dropped_pixel)},
                 numbers);
  });
}

// The box of each of one image's deltas in `range`.
const float* boxes_for(const DecodePlan& plan, const void* boxes, Range range, float* widened,
                       float* expanded) {
  const Range rows = {range.begin / plan.classes, ceil_div(range.end, plan.classes)};
  const float* reals = reals_at(plan.boxes, boxes, rows.begin * plan.box_pitch,
                                rows.size() * plan.box_pitch, widened);
  if (plan.classes == 1 && plan.box_pitch == 4) return reals;

  std::int64_t at = 0;
  for (std::int64_t row = rows.begin; row < rows.end; ++row) {
    reals += plan.box_pitch;
    const Floats box = repeat_four(reals - 4);
    const std::int64_t row_end = (row + 1) * plan.classes;
    const std::int64_t end = 4 * ((row_end < range.end ? row_end : range.end) - range.begin);
    for (; at < end; at += kFloatLanes) store(expanded + at, box);
    at = end;
  }
  return expanded;
}

void decode(const DecodePlan& plan, const void* boxes, const void* deltas, void* output,
            Range range) {
  alignas(64) BlockBuffer widened;
  alignas(64) BlockBuffer expanded;
  alignas(64) BlockBuffer results;
  const std::int64_t per_image = std::int64_t{plan.rows} * plan.classes;
  const bool direct = plan.output.type == DataType::F32;
  for (std::int64_t at = range.begin, count = 0; at < range.end; at += count) {
    const std::int64_t in_image = at % per_image;
    count = range.end - at < kBlockBoxes ? range.end - at : kBlockBoxes;
    count = per_image - in_image < count ? per_image - in_image : count;
    decode_floats(plan, boxes_for(plan, boxes, {in_image, in_image + count}, widened, expanded),
                  reals_at(plan.deltas, deltas, 4 * at, 4 * count, results),
                  direct ? static_cast<float*>(output) + 4 * at : results, count);
    if (!direct) narrow_reals(plan.output, results, 4 * count, output, 4 * at);
  }
}

void grid(const GridPlan& plan, const float* cells, float* output, Range rows) {
  const std::int64_t numbers = 4 * std::int64_t{plan.per_cell};
  const Floats per_row = repeat_four(plan.per_row);
  const Floats per_column = repeat_four(plan.per_column);
  const Floats low = floats(plan.low);
  const Floats top = floats(plan.top);
  output += rows.begin * plan.columns * numbers;
  for (std::int64_t y = rows.begin; y < rows.end; ++y) {
    for (std::int64_t x = 0, columns = plan.columns; x < columns; ++x, output += numbers) {
      const Floats shift = static_cast<float>(x) * per_column + static_cast<float>(y) * per_row;
      for_each_vector(numbers, [&](std::int64_t at, auto lanes) {
        const Floats box = load_first<Floats>(cells + at, lanes) + shift;
        store_first(output + at, clamp(box, low, top), lanes);
      });
    }
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::BoxKernels weft::cpu::kernels_for<weft::cpu::BoxKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::grid, WEFT_ISA::decode};
}
