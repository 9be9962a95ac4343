#include "kernels_neon/sampling/grid_kernels.hpp"

#include "compute/sampling/cubic.hpp"
#include "kernels_neon/sampling/folds.hpp"
#include "kernels_neon/simd/lanes.hpp"
#include "kernels_neon/simd/masked_load.hpp"

namespace weft::cpu::WEFT_ISA::resampling {
namespace {

// One pixel for each point. A weight of zero leaves it out, but its offset is on the image still.
struct PointTap {
  Ints offset;
  Floats weight;
};

struct PointTaps {
  PointTap taps[4 * 4 * 4];
  int count;
};

// The offsets are read from memory one by one. On Zen 4 that beats the gather instruction.
template <class T>
WEFT_INLINE Floats gather(const T* from, const Ints& offsets) {
  const auto element = [&](int i) {
    return from[load<std::int32_t>(reinterpret_cast<const std::int32_t*>(&offsets) + i)];
  };
  if constexpr (std::is_same_v<T, Half>) {
    return from_half(from_lanes<HalfBits>([&](int i) { return element(i).bits; }));
  } else {
    return from_lanes<Floats>(element);
  }
}

[[gnu::noinline, gnu::flatten]] Floats gather_coordinates(const GridJob& job, std::int64_t start,
                                                          int count) {
  const auto offsets = from_lanes<Ints>([&](int i) { return i < count ? i * job.axes : 0; });
  return job.has_half_grid ? gather(static_cast<const Half*>(job.grid) + start, offsets)
                           : gather(static_cast<const float*>(job.grid) + start, offsets);
}

// One coordinate of `count` points from `first` on. The other lanes repeat the first.
WEFT_INLINE Floats coordinates_of(const GridJob& job, int axis, std::int64_t first, int count) {
  if (job.has_half_grid || job.axes != 2 || count < kFloatLanes) {
    return gather_coordinates(job, first * job.axes + axis, count);
  }
  const float* const pairs = static_cast<const float*>(job.grid) + 2 * first;
  const auto low = load<Floats>(pairs);
  const auto high = load<Floats>(pairs + kFloatLanes);
  return axis == 0 ? alternate_lanes<0>(low, high) : alternate_lanes<1>(low, high);
}

WEFT_INLINE Floats positions_of(const GridJob& job, int axis, Floats coordinates) {
  const auto side = static_cast<float>(job.sides[axis]);
  const Floats limit = floats(sampling::kGridReach / side);
  const Floats along = clamp(coordinates, -limit, limit) + 1;
  return job.align_corners ? along * 0.5F * (side - 1) : (along * side - 1) * 0.5F;
}

WEFT_INLINE Floats reflected(Floats index, float last, bool align_corners) {
  const float mirror = align_corners ? 2 * last : 2 * last + 1;  // A pixel plus its reflection.
  const float period = align_corners && last > 0 ? mirror : mirror + 1;
  const Floats within = index - floor(index / period) * period;
  return within > last ? mirror - within : within;
}

// Tap `number` of `count` along an axis. A NaN keeps its weight, and reads the first pixel.
WEFT_INLINE PointTap tap_of(const GridJob& job, int axis, Floats position, int number, int count) {
  const int step = number + 1 - count / 2;
  const Floats index = count == 1 ? round(position) : floor(position) + static_cast<float>(step);
  const Floats distance = abs(index - position);
  Floats weight = count == 4   ? sampling::cubic_weight(distance, sampling::kGridCubicSlope)
                  : count == 2 ? 1 - distance
                               : 1 + 0 * distance;
  const auto last = static_cast<float>(job.sides[axis] - 1);
  if (job.pads_with_zeros) weight = ((index < 0) | (index > last)) ? Floats{} : weight;
  const Floats pixel =
      job.reflects ? reflected(index, last, job.align_corners) : at_most(index, floats(last));
  return {convert<std::int32_t>(pixel > 0 ? pixel : Floats{}) * job.strides[axis], weight};
}

// Each axis multiplies the taps of those before it by its own.
[[gnu::flatten, gnu::noinline]] void find_taps(const GridJob& job, std::int64_t first, int count,
                                               PointTaps& all) {
  const int per_axis = sampling::taps_per_axis(job.interpolation);
  all.taps[0] = {Ints{}, floats(1)};
  int known = 1;
  for (int axis = 0; axis < job.axes; ++axis, known *= per_axis) {
    const Floats position = positions_of(job, axis, coordinates_of(job, axis, first, count));
    for (int number = per_axis - 1; number >= 0; --number) {
      const PointTap tap = tap_of(job, axis, position, number, per_axis);
      for (int i = 0; i < known; ++i) {
        all.taps[number * known + i] = {all.taps[i].offset + tap.offset,
                                        all.taps[i].weight * tap.weight};
      }
    }
  }
  all.count = known;
}

// The points are the lanes.
template <class T>
WEFT_INLINE void sample_planes(const GridJob& job, const PointTaps& all, T* to, int count) {
  const T* plane = static_cast<const T*>(job.image);
  for (std::int64_t channel = 0; channel < job.channels; ++channel, plane += job.channel_stride) {
    Floats sum{};
    for (int i = 0; i < all.count; ++i) {
      const PointTap& tap = all.taps[i];
      sum = tap.weight != 0 ? fma(gather(plane, tap.offset), tap.weight, sum) : sum;
    }
    store_floats(to + channel * job.to_stride, sum, count);
  }
}

template <class T, int N>
WEFT_INLINE void sample_block(const GridJob& job, const PointTaps& all, std::int64_t point, T* to,
                              Block<N> block, Floats (&sums)[N]) {
  unrolled<N>([&](int i) { sums[i] = Floats{}; });
  for (const PointTap* tap = all.taps; tap != all.taps + all.count; ++tap) {
    const float weight = tap->weight[point];
    if (weight == 0) continue;
    const T* const pixel = static_cast<const T*>(job.image) + tap->offset[point] + block.start;
    unrolled<N>([&](int i) {
      sums[i] = fma(load_some(pixel + block[i], block.count), floats(weight), sums[i]);
    });
  }
  unrolled<N>([&](int i) { store_floats(to + block.start + block[i], sums[i], block.count); });
}

// The channels are the lanes.
template <class T>
WEFT_INLINE void sample_pixels(const GridJob& job, const PointTaps& all, T* to, int count) {
  for_each_line(count, job.channels,
                [&](std::int64_t point, const auto& for_blocks) WEFT_INLINE_LAMBDA {
                  for_blocks([&](auto& sums, auto block) WEFT_INLINE_LAMBDA {
                    sample_block(job, all, point, to + point * job.to_stride, block, sums);
                  });
                });
}

template <class T>
[[gnu::flatten]] void sample_grid(const GridJob& given) {
  const GridJob job = given;  // A copy, which no store can alias.
  T* const to = static_cast<T*>(job.to);
  PointTaps taps;
  for (std::int64_t first = 0; first < job.points; first += kFloatLanes) {
    const int count = job.points - first < kFloatLanes ? job.points - first : kFloatLanes;
    find_taps(given, first, count, taps);
    job.channels_last ? sample_pixels(job, taps, to + first * job.to_stride, count)
                      : sample_planes(job, taps, to + first, count);
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA::resampling

template <>
weft::cpu::resample::GridKernels
weft::cpu::kernels_for<weft::cpu::resample::GridKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::resampling::sample_grid<float>, WEFT_ISA::resampling::sample_grid<Half>};
}
