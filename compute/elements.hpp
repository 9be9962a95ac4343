// Element-by-element access to any tensor: the vocabulary of the references. Simple, not fast.
#pragma once

#include <cstring>

#include <weft/tensor.hpp>

namespace weft {

// Calls `body(index)` for each index of `shape`, in row-major order.
template <class Body>
void for_each_index(const Shape& shape, const Body& body) {
  Dims index = Dims::filled(shape.rank(), 0);
  for (std::int64_t left = shape.product(); left > 0; --left) {
    body(static_cast<const Dims&>(index));
    for (int axis = shape.rank() - 1; axis >= 0 && ++index[axis] == shape[axis]; --axis) {
      index[axis] = 0;
    }
  }
}

inline std::byte* address_of(const TensorView& view, const Dims& index) {
  std::int64_t offset = 0;
  for (int axis = 0; axis < index.rank(); ++axis) offset += index[axis] * view.info.strides[axis];
  return static_cast<std::byte*>(view.data) +
         offset * static_cast<std::int64_t>(size_of(view.info.type));
}

// The stored number, with no dequantisation.
double load_number(const void* element, DataType type);

// Integers round to nearest, ties to even, and saturate; NaN becomes zero.
void store_number(void* element, DataType type, double number);

// The stored number of an integer type of up to 32 bits.
inline std::int32_t code_at(const TensorView& view, const Dims& index) {
  return static_cast<std::int32_t>(load_number(address_of(view, index), view.info.type));
}

double real_at(const TensorView& view, const Dims& index);
void store_real(const TensorView& view, const Dims& index, double real);

// Copies every element, bit for bit, between views of one type and shape.
void copy_elements(const TensorView& from, const TensorView& to);

// `view` repeated along new and unit axes to fill `shape`, as NumPy broadcasts.
TensorView broadcast_to(const TensorView& view, const Shape& shape);

}  // namespace weft
