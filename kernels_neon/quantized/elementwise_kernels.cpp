#include "kernels_neon/quantized/elementwise_kernels.hpp"

#include "kernels_neon/quantized/rounding.hpp"
#include "kernels_neon/simd/byte_table.hpp"
#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

template <class T>
WEFT_INLINE Floats centred(const T* codes, Ints zero_point) {
  return convert<float>(widen_bytes(load<Vector<T, kFloatLanes>>(codes)) - zero_point);
}

template <bool Multiplies, class X, class Y>
[[gnu::flatten]] void combine(const void* x, const void* y, const void* z, void* result, Fetches) {
  const CodeFormula& formula = *static_cast<const CodeFormula*>(z);
  const Ints x_zero = splat<Ints>(formula.x_zero_point);
  const Ints y_zero = splat<Ints>(formula.y_zero_point);
  const Floats x_factor = floats(formula.x_factor);
  const Floats y_factor = floats(formula.y_factor);
  const CodeRounder rounder(formula.rounding);
  for (std::int64_t first = 0; first < kTypedBlock; first += kVectorBytes) {
    const auto steps = [&](int quarter) {
      const std::int64_t i = first + quarter * kFloatLanes;
      const Floats left = centred(static_cast<const X*>(x) + i, x_zero);
      const Floats right = centred(static_cast<const Y*>(y) + i, y_zero);
      return Multiplies ? left * right * x_factor : left * x_factor + right * y_factor;
    };
    store(static_cast<std::uint8_t*>(result) + first, rounder(steps));
  }
}

template <bool Multiplies, class X>
BlockKernel combine_with(DataType y) {
  return y == DataType::I8 ? combine<Multiplies, X, std::int8_t>
                           : combine<Multiplies, X, std::uint8_t>;
}

template <bool Multiplies>
BlockKernel combine_of(DataType x, DataType y) {
  return x == DataType::I8 ? combine_with<Multiplies, std::int8_t>(y)
                           : combine_with<Multiplies, std::uint8_t>(y);
}

BlockKernel arithmetic(bool multiplies, DataType x, DataType y) {
  return multiplies ? combine_of<true>(x, y) : combine_of<false>(x, y);
}

// Where rows are adjacent they are one, so that only its end is short of a vector.
void look_up_rows(const std::uint8_t* bytes, const std::uint8_t* from, const StoredBlock& to) {
  const ByteTable table(bytes);
  const bool is_dense = to.row_stride == to.columns;
  for (std::int64_t row = 0; row < (is_dense ? 1 : to.rows); ++row) {
    const std::uint8_t* const codes = from + row * to.row_stride;
    std::uint8_t* const results = static_cast<std::uint8_t*>(to.data) + row * to.row_stride;
    const std::int64_t count = is_dense ? to.rows * to.columns : to.columns;
    std::int64_t i = 0;
    for (; i + kVectorBytes <= count; i += kVectorBytes) {
      store(results + i, table(load<Bytes>(codes + i)));
    }
    for (; i < count; ++i) results[i] = bytes[codes[i]];
  }
}

void look_up_block(const void* x, const void*, const void* z, void* result, Fetches) {
  look_up_rows(static_cast<const std::uint8_t*>(z), static_cast<const std::uint8_t*>(x),
               {result, 1, kTypedBlock, kTypedBlock, 1});
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::CodeBlockKernels
weft::cpu::kernels_for<weft::cpu::CodeBlockKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::arithmetic, WEFT_ISA::look_up_block, WEFT_ISA::look_up_rows};
}
