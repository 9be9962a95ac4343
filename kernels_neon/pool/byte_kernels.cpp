#include "kernels_neon/pool/byte_kernels.hpp"

#include "kernels_neon/quantized/rounding.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Calls `body(from, to)` for each `width` lanes of each position. The last may overlap the one
// before.
template <class T, class Body>
WEFT_INLINE void for_each_place(const Sweep& s, std::int64_t width, const Body& body) {
  for (std::int64_t line = 0; line < s.outer.count; ++line) {
    const T* from = static_cast<const T*>(s.from) + line * s.outer.from_step;
    T* to = static_cast<T*>(s.to) + line * s.outer.to_step;
    for (std::int64_t left = s.inner.count; left > 0; --left) {
      for (std::int64_t next = 0; next < s.lanes; next += width) {
        const std::int64_t lane = next < s.lanes - width ? next : s.lanes - width;
        body(from + lane, to + lane);
      }
      from += s.inner.from_step;
      to += s.inner.to_step;
    }
  }
}

// Takes `Count` vectors of `Lanes` at a time, or fewer if the sweep has fewer.
template <class T, int Count, int Lanes>
[[gnu::flatten]] void greatest_of(const Sweep s) {
  if constexpr (Count * Lanes > 1) {
    constexpr int kNarrower = Count > 1 ? Lanes : Lanes > 8 ? Lanes / 2 : 1;
    if (s.lanes < Count * Lanes) return greatest_of<T, (Count + 1) / 2, kNarrower>(s);
  }
  using V = Vector<T, Lanes>;
  for_each_place<T>(s, Count * Lanes, [&](const T* from, T* to) {
    V greatest[Count];
#pragma GCC unroll 4
    for (V& one : greatest) one = splat<V>(std::is_signed_v<T> ? -128 : 0);
    for (std::int64_t tap = 0; tap < s.taps.count; ++tap) {
#pragma GCC unroll 4
      for (int i = 0; i < Count; ++i) {
        const V next = load<V>(from + s.taps.offsets[tap] + i * Lanes);
        greatest[i] = next > greatest[i] ? next : greatest[i];
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) store(to + i * Lanes, greatest[i]);
  });
}

template <class T>
void greatest(const Sweep& s) {
  greatest_of<T, 64 / kVectorBytes, kVectorBytes>(s);
}

template <class T>
[[gnu::flatten]] void mean(const Sweep& sweep, std::int32_t zero_point, const Rounding& rounding) {
  const Sweep s = sweep;
  const CodeRounder rounder(rounding);
  const Ints start = splat<Ints>(static_cast<std::int32_t>(-s.taps.count * zero_point));
  const auto sweep_by = [&](auto width) {
    for_each_place<T>(s, width, [&](const T* from, T* to) {
      Ints sums[4] = {start, start, start, start};
      for (std::int64_t tap = 0; tap < s.taps.count; ++tap) {
        const T* codes = from + s.taps.offsets[tap];
        T padded[kVectorBytes];
        if (width < kVectorBytes) {
          store(padded, load_first<Register<T>>(codes, width));
          codes = padded;
        }
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i) {
          sums[i] += widen_bytes(load<Vector<T, kFloatLanes>>(codes + i * kFloatLanes));
        }
      }
      store_first(to, rounder([&](int i) { return convert<float>(sums[i]) * s.scale; }), width);
    });
  };
  if (s.lanes < kVectorBytes) return sweep_by(s.lanes);
  sweep_by(std::integral_constant<std::int64_t, kVectorBytes>{});
}

SweepKernel maximum_of(DataType type) {
  return type == DataType::I8 ? greatest<std::int8_t> : greatest<std::uint8_t>;
}

MeanKernel mean_of(DataType type) {
  return type == DataType::I8 ? mean<std::int8_t> : mean<std::uint8_t>;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::BytePoolKernels
weft::cpu::kernels_for<weft::cpu::BytePoolKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::maximum_of, WEFT_ISA::mean_of};
}
