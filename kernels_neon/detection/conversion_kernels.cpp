#include "kernels_neon/detection/conversion.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Calls `body` with a value of the C++ type that stores `type`.
template <class Body>
WEFT_INLINE void with_element(DataType type, const Body& body) {
  switch (type) {
    case DataType::F16: return body(Half{});
    case DataType::U16: return body(std::uint16_t{});
    case DataType::I16: return body(std::int16_t{});
    case DataType::U8: return body(std::uint8_t{});
    case DataType::I8: return body(std::int8_t{});
    default: return body(float{});
  }
}

}  // namespace

void widen_reals(const detection::Storage& storage, const void* from, std::int64_t offset,
                 std::int64_t count, float* to) {
  const Floats scale = floats(storage.scale);
  const Floats zero_point = floats(storage.zero_point);
  with_element(storage.type, [&]<class T>(T /*element*/) {
    const T* source = static_cast<const T*>(from) + offset;
    for_each_vector(count, [=](std::int64_t at, auto lanes) {
      Floats x = load_floats(source + at, lanes);
      if constexpr (std::is_integral_v<T>) x = (x - zero_point) * scale;
      store_floats(to + at, x, lanes);
    });
  });
}

void narrow_reals(const detection::Storage& storage, const float* from, std::int64_t count,
                  void* to, std::int64_t offset) {
  const Floats inverse_scale = floats(storage.inverse_scale);
  const Floats zero_point = floats(storage.zero_point);
  with_element(storage.type, [&]<class T>(T /*element*/) {
    T* target = static_cast<T*>(to) + offset;
    for_each_vector(count, [=](std::int64_t at, auto lanes) {
      Floats x = load_floats(from + at, lanes);
      if constexpr (std::is_integral_v<T>) {
        // NOLINTNEXTLINE(misc-redundant-expression): false for NaN.
        x = x == x ? round(x * inverse_scale) + zero_point : zero_point;
      }
      store_floats(target + at, x, lanes);
    });
  });
}

}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::ConversionKernels
weft::cpu::kernels_for<weft::cpu::ConversionKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::widen_reals, WEFT_ISA::narrow_reals};
}
