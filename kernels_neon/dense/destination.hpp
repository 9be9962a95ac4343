#pragma once

#include <cstdint>
#include <type_traits>

#include <weft/data_type.hpp>

namespace weft::cpu {

// Null stays null.
template <class T>
[[gnu::always_inline]] inline const T* moved(const T* first, std::int64_t elements) {
  return first != nullptr ? first + elements : nullptr;
}

// Where a matrix of results goes, and what happens to them on the way: the bias and the residual
// are added, then the sum is clamped. A row is a pixel and a column a channel; columns are
// adjacent.
struct Destination {
  float* data;
  std::int64_t stride;
  const float* bias = nullptr;  // One per column.
  const float* residual = nullptr;
  std::int64_t residual_stride = 0;
  float low = -__builtin_inff();
  float high = __builtin_inff();

  // The part that starts at this element. Changing a copy instead would make the next copy wait for
  // all earlier stores to reach the cache.
  [[gnu::always_inline]] Destination from(std::int64_t row, std::int64_t column) const {
    return {data + row * stride + column,
            stride,
            moved(bias, column),
            moved(residual, row * residual_stride + column),
            residual_stride,
            low,
            high};
  }

  // Moves on to another matrix of the same columns.
  [[gnu::always_inline]] void skip(std::int64_t results, std::int64_t residuals) {
    data += results;
    if (residual != nullptr) residual += residuals;
  }
};

// The byte of an 8-bit code, whether that is signed or not.
using Code = std::uint8_t;

// A code less its zero point is (byte ^ flip) - zero.
struct Centring {
  Code flip = 0;
  Code zero = 0;
};

// `Codes` for a kernel. The bounds are steps from the zero point.
struct CodeRange {
  float low;
  float high;
  std::int16_t whole_low;
  Code lowest;        // The code of `low`.
  Code span;          // From there to that of `high`.
  bool may_overflow;  // Whether the steps might not fit an int32.
};

// `Requantization` for a kernel, but for its table.
struct CodeEpilogue {
  DataType type = DataType::I32;  // I32, F32, or U8 for any codes.
  CodeRange product = {};
  // Whether the product's codes are multiplied by `product_factor`, and rounded again after the
  // residual, if any, is added.
  bool rescales = false;
  CodeRange rescaled = {};
  float product_factor = 0;
  float residual_factor = 0;
  Centring residual = {};
};

// A `Destination` for int32 sums of products of codes. Strides count elements.
struct CodeDestination {
  Code* data;
  std::int64_t stride;
  const std::int32_t* bias = nullptr;
  const Code* residual = nullptr;
  std::int64_t residual_stride = 0;
  const float* factors = nullptr;  // One per column; a whole vector may be read from the last.
  const CodeEpilogue* epilogue = nullptr;  // Without one, the sums are stored.

  [[gnu::always_inline]] bool stores_codes() const {
    return epilogue != nullptr && epilogue->type == DataType::U8;
  }

  [[gnu::always_inline]] std::int64_t element_bytes() const {
    return stores_codes() ? 1 : sizeof(std::int32_t);
  }

  [[gnu::always_inline]] CodeDestination from(std::int64_t row, std::int64_t column) const {
    return {data + (row * stride + column) * element_bytes(),
            stride,
            moved(bias, column),
            moved(residual, row * residual_stride + column),
            residual_stride,
            moved(factors, column),
            epilogue};
  }

  [[gnu::always_inline]] void skip(std::int64_t results, std::int64_t residuals) {
    data += results * element_bytes();
    if (residual != nullptr) residual += residuals;
  }
};

// The dense engines are templates over their operands' elements: `float` or `Code`.
template <class T>
inline constexpr bool kIsCode = std::is_same_v<T, Code>;

template <class T>
using DestinationOf = std::conditional_t<kIsCode<T>, CodeDestination, Destination>;

}  // namespace weft::cpu
