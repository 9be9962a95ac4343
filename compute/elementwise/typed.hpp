// What the targets share about `TypedElementwise`.
#pragma once

#include <string>

#include <weft/operators/typed.hpp>

namespace weft {

inline constexpr int kTypedOpCount = static_cast<int>(TypedOp::XOR) + 1;

constexpr int arity(TypedOp op) {
  if (op == TypedOp::CAST) return 1;
  return op <= TypedOp::WHERE ? 3 : 2;
}

constexpr bool is_comparison(TypedOp op) {
  return op >= TypedOp::EQUAL && op <= TypedOp::LESS_EQUAL;
}

constexpr bool is_signed_integer(DataType type) {
  using enum DataType;
  return type == I8 || type == I16 || type == I32 || type == I64;
}

// What kernels convert every operand to: F32, I64 or U64. `WHERE` only moves bits, and has none.
DataType lane_type(const Signature& signature);

// Why kernels cannot take these tensors; empty if they can.
std::string typed_refusal(TypedOp op, const Signature& signature);

}  // namespace weft
