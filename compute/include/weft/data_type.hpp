#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#pragma GCC visibility push(default)
namespace weft {

/// How one element is stored. A quantised tensor is an integer type plus a `Quantization`.
enum class DataType : std::uint8_t {
  F32,   ///< IEEE single precision.
  F16,   ///< IEEE half precision.
  BF16,  ///< The upper half of a float32.
  F64,   ///< IEEE double precision.
  I8,    ///< Signed, 8 bits.
  U8,    ///< Unsigned, 8 bits.
  I16,   ///< Signed, 16 bits.
  U16,   ///< Unsigned, 16 bits.
  I32,   ///< Signed, 32 bits.
  U32,   ///< Unsigned, 32 bits.
  I64,   ///< Signed, 64 bits.
  U64,   ///< Unsigned, 64 bits.
  BOOL,  ///< One byte that holds 0 or 1.
};

/// Storage of a `DataType::F16` element.
struct Half {
  std::uint16_t bits;  ///< Sign, 5 bits of exponent, 10 of fraction.
};

/// Storage of a `DataType::BF16` element.
struct BFloat16 {
  std::uint16_t bits;  ///< Sign, 8 bits of exponent, 7 of fraction.
};

/// Bytes per element.
constexpr std::size_t size_of(DataType type) {
  using enum DataType;
  if (type == I8 || type == U8 || type == BOOL) return 1;
  if (type == F16 || type == BF16 || type == I16 || type == U16) return 2;
  return type == F32 || type == I32 || type == U32 ? 4 : 8;
}

/// Whether the type is a floating-point type.
constexpr bool is_float(DataType type) { return type <= DataType::F64; }

/// The type's short name, such as "f32".
std::string to_string(DataType type);

/// The `DataType` that stores a `T`; a compile error where there is none.
template <class T>
inline constexpr DataType kDataTypeOf = T::is_not_an_element_type;

// clang-format off
template <> inline constexpr DataType kDataTypeOf<float> = DataType::F32;
template <> inline constexpr DataType kDataTypeOf<Half> = DataType::F16;
template <> inline constexpr DataType kDataTypeOf<BFloat16> = DataType::BF16;
template <> inline constexpr DataType kDataTypeOf<double> = DataType::F64;
template <> inline constexpr DataType kDataTypeOf<std::int8_t> = DataType::I8;
template <> inline constexpr DataType kDataTypeOf<std::uint8_t> = DataType::U8;
template <> inline constexpr DataType kDataTypeOf<std::int16_t> = DataType::I16;
template <> inline constexpr DataType kDataTypeOf<std::uint16_t> = DataType::U16;
template <> inline constexpr DataType kDataTypeOf<std::int32_t> = DataType::I32;
template <> inline constexpr DataType kDataTypeOf<std::uint32_t> = DataType::U32;
template <> inline constexpr DataType kDataTypeOf<std::int64_t> = DataType::I64;
template <> inline constexpr DataType kDataTypeOf<std::uint64_t> = DataType::U64;
template <> inline constexpr DataType kDataTypeOf<bool> = DataType::BOOL;
// clang-format on

}  // namespace weft
#pragma GCC visibility pop
