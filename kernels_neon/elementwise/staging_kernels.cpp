#include "kernels_neon/elementwise/staging_kernels.hpp"

#include "kernels_neon/simd/storage.hpp"

namespace weft::cpu::WEFT_ISA {
namespace {

// Calls `body(stored, index, count)` for the vectors of a block whose columns are adjacent.
template <class T, class Body>
WEFT_INLINE void for_each_stored_vector(StoredBlock block, const Body& body) {
  if (block.row_stride == block.columns) block = {block.data, 1, block.rows * block.columns, 0, 1};
  for (std::int64_t row = 0; row < block.rows; ++row) {
    T* const stored = static_cast<T*>(block.data) + row * block.row_stride;
    const std::int64_t first = row * block.columns;
    for_each_vector(block.columns, [=](std::int64_t column, auto count) {
      body(stored + column, first + column, count);
    });
  }
}

// Calls `body(stored, index)` for each element.
template <class T, class Body>
WEFT_INLINE void for_each_stored(const StoredBlock block, const Body& body) {
  for (std::int64_t row = 0; row < block.rows; ++row) {
    T* const stored = static_cast<T*>(block.data) + row * block.row_stride;
#pragma GCC unroll 4
    for (std::int64_t column = 0; column < block.columns; ++column) {
      body(stored + column * block.column_stride, row * block.columns + column);
    }
  }
}

template <class T>
void widen(const StoredBlock& from, float* to) {
  if (from.column_stride == 1) {
    for_each_stored_vector<T>(from, [=](const T* stored, std::int64_t index, std::int64_t count) {
      store_floats(to + index, load_floats(stored, count), count);
    });
  } else {
    for_each_stored<T>(from, [=](const T* stored, std::int64_t index) {
      if constexpr (std::is_same_v<T, float>) {
        to[index] = *stored;
      } else {
        to[index] = load_floats(stored, 1)[0];
      }
    });
  }
}

template <class T>
void narrow(const float* from, const StoredBlock& to) {
  if (to.column_stride == 1) {
    for_each_stored_vector<T>(to, [=](T* stored, std::int64_t index, std::int64_t count) {
      store_floats(stored, load_floats(from + index, count), count);
    });
  } else {
    for_each_stored<T>(to, [=](T* stored, std::int64_t index) {
      if constexpr (std::is_same_v<T, float>) {
        *stored = from[index];
      } else {
        store_floats(stored, floats(from[index]), 1);
      }
    });
  }
}

template <class T>
constexpr Staging kStaging = {widen<T>, narrow<T>};

Staging staging_of(DataType type) {
  switch (type) {
    case DataType::F32: return kStaging<float>;
    case DataType::F16: return kStaging<Half>;
    case DataType::BF16: return kStaging<BFloat16>;
    case DataType::I8: return kStaging<std::int8_t>;
    case DataType::U8: return kStaging<std::uint8_t>;
    default: return {};
  }
}

}  // namespace
}  // namespace weft::cpu::WEFT_ISA

template <>
weft::cpu::StagingKernels
weft::cpu::kernels_for<weft::cpu::StagingKernels, weft::cpu::WEFT_ISA::kIsa>() {
  return {WEFT_ISA::staging_of};
}
