#include "kernels_neon/copy/runs.hpp"
#include "kernels_neon/copy/shuffles.hpp"
#include "kernels_neon/copy/squares.hpp"
#include "kernels_neon/copy/strips.hpp"
#include "kernels_neon/copy/tiles.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Packed tiles stop at 32 bytes, which already outruns the second-level cache and suits shorter
// rows.
constexpr int kWide = kVectorBytes < 32 ? kVectorBytes : 32;

// For blocks of 3 x 3. Without a shuffle of bytes, or with few lanes, squares do as well.
template <class T>
constexpr Tile nine_planes() {
  if constexpr (kHasLookup && sizeof(T) < 8)
    return packed_tile<T, 9, sizeof(T) == 1 ? 16 : kWide>();
  return {};
}

// AVX2 has no squares of whole vectors for so few planes of narrow units.
template <class T>
constexpr Tile eight_planes() {
  if constexpr (kInHalves<Register<T>> && sizeof(T) < 4) return packed_tile<T, 8, kWide>();
  return {};
}

template <class T>
constexpr UnitKernels kUnitKernels{
    repeat_unit<T>,
    {packed_tile<T, 2, kWide>(), packed_tile<T, 3, kWide>(), packed_tile<T, 4, kWide>(),
     packed_tile<T, 2, 16>(), packed_tile<T, 3, 16>(), packed_tile<T, 4, 16>(), eight_planes<T>(),
     nine_planes<T>(), square_tile<T, 64>(), square_tile<T, 32>(), square_tile<T, 16>(),
     square_tile<T, 8>()},
    strip_tile<T>()};

template <class V>
constexpr Shuffle kShuffle = shuffle_kernels<V>();

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::CopyKernels weft::cpu::kernels_for<weft::cpu::CopyKernels, weft::cpu::WEFT_ISA::kIsa>() {
  using namespace WEFT_ISA;
  return {kernel_for_runs_of<>,
          {&kUnitKernels<std::uint8_t>, &kUnitKernels<std::uint16_t>, &kUnitKernels<std::uint32_t>,
           &kUnitKernels<std::uint64_t>},
          {has_wide_byte_lookup() ? &kShuffle<WideByteLookup> : &kShuffle<WideLookup>,
           &kShuffle<ByteLookup>},
          kMergesStores};
}
