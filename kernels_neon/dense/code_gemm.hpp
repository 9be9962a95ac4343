// The kernels for codes that follow from a dot step.
#pragma once

#include "kernels_neon/dense/conversion.hpp"
#include "kernels_neon/dense/rolling_tile.hpp"
#include "kernels_neon/simd/lanes.hpp"

namespace weft::cpu::WEFT_ISA {

// For a `Converter`. Flips each code; as an int16 it also loses its zero point.
template <class Dot>
class Recoder {
 public:
  using Element = UnsignedOfSize<Dot::kForm.element_bytes>;
  static constexpr int kLanes = kVectorBytes / sizeof(Element);

  WEFT_INLINE explicit Recoder(Centring centring) : centring_(centring) {}

  WEFT_INLINE Register<Element> operator()(Vector<Code, kLanes> codes) const {
    if constexpr (sizeof(Element) == 1) {
      return codes ^ centring_.flip;
    } else {
      return zero_extend(codes ^ centring_.flip) - centring_.zero;
    }
  }

 private:
  Centring centring_;
};

template <class Dot>
WEFT_INLINE GemmKernelsOf<Code> product_of_codes() {
  if constexpr (requires { requires Dot::kRolls; }) {
    return RollingProduct<Dot, kVectorRegisters / 8>::kernels();
  } else {
    return TiledProduct<Dot>::kernels();
  }
}

template <class Dot>
WEFT_INLINE NarrowKernels<Code> kernels_of_codes() {
  return {.dot = Dot::kForm,
          .gemm = product_of_codes<Dot>(),
          .convert = Converter<Recoder<Dot>, Code>::convert,
          .one_row = TiledProduct<Dot, 1, 8>::kernels()};
}

}  // namespace weft::cpu::WEFT_ISA
