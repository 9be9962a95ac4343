#include "kernels_neon/detection/kernels.hpp"
#include "kernels_neon/simd/lane_bits.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

std::int32_t find_true(const std::uint8_t* mask, std::int32_t size, std::int32_t* places) {
  constexpr int kLanes = kLanesOf<Ints>;
  std::int32_t count = 0;
  std::int32_t at = 0;
  for (; size - at >= kLanes; at += kLanes) {
    const Ints flags = convert<std::int32_t>(load<Vector<std::uint8_t, kLanes>>(mask + at));
    for (std::uint32_t bits = lane_bits(flags != 0); bits != 0; bits &= bits - 1) {
      places[count++] = at + __builtin_ctz(bits);
    }
  }
  for (; at < size; ++at) {
    if (mask[at] != 0) places[count++] = at;
  }
  return count;
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::NonZeroKernels
weft::cpu::kernels_for<weft::cpu::NonZeroKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::find_true};
}
