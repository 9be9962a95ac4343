// Integers are computed in 65 bits, where every operand keeps its value, and wrap as they are
// stored.
#include <algorithm>
#include <cmath>
#include <compare>

#include "compute/elements.hpp"
#include "compute/elementwise/typed.hpp"
#include "compute/integers.hpp"

namespace weft {
namespace {

using enum TypedOp;

// Any value of any integer type, in order.
struct Integer {
  bool is_natural;
  std::uint64_t bits;  // In two's complement.

  std::uint64_t magnitude() const { return is_natural ? bits : -bits; }
  float single() const {
    return is_natural ? static_cast<float>(bits) : -static_cast<float>(magnitude());
  }
  auto operator<=>(const Integer&) const = default;
};

struct Element {
  std::byte* address;
  DataType type;

  double number() const { return load_number(address, type); }
  float single() const { return static_cast<float>(number()); }

  Integer integer() const {
    const std::int64_t bits = load_integer(address, type);
    return {type == DataType::U64 || bits >= 0, static_cast<std::uint64_t>(bits)};
  }

  void set_number(double value) const { store_number(address, type, value); }

  void set_integer(std::uint64_t value) const {
    if (type == DataType::BOOL) value = value != 0 ? 1 : 0;
    store_wrapped(address, type, value);
  }
};

std::uint64_t power(std::uint64_t x, std::uint64_t y) {
  if (y == 0) return 1;
  const std::uint64_t root = power(x, y / 2);
  return root * root * (y % 2 == 0 ? 1 : x);
}

std::uint64_t calculate(TypedOp op, Integer x, Integer y) {
  const bool signs_agree = x.is_natural == y.is_natural;
  const std::uint64_t quotient = y.bits == 0 ? 0 : x.magnitude() / y.magnitude();
  const std::uint64_t truncated = signs_agree ? quotient : -quotient;
  const std::uint64_t rest = y.bits == 0 ? 0 : x.bits - truncated * y.bits;
  const std::uint64_t sign = x.is_natural ? 0 : ~std::uint64_t{0};
  switch (op) {
    case ADD: return x.bits + y.bits;
    case SUB: return x.bits - y.bits;
    case MUL: return x.bits * y.bits;
    case DIV: return truncated;
    case FMOD: return rest;
    case MOD: return rest == 0 || signs_agree ? rest : rest + y.bits;
    case POW: return y.is_natural || x.magnitude() == 1 ? power(x.bits, y.magnitude()) : 0;
    case MINIMUM: return std::min(x, y).bits;
    case MAXIMUM: return std::max(x, y).bits;
    case SHIFT_LEFT: return y.bits < 64 ? x.bits << y.bits : 0;
    case SHIFT_RIGHT: return sign ^ (y.bits < 64 ? (sign ^ x.bits) >> y.bits : 0);
    case AND: return x.bits & y.bits;
    case OR: return x.bits | y.bits;
    default: return x.bits ^ y.bits;
  }
}

template <class T>
bool compare(TypedOp op, T x, T y) {
  return (op != LESS && x == y) || (op != EQUAL && x < y);
}

void cast(const Element& x, const Element& result) {
  if (is_float(x.type)) {
    const bool truncates = !is_float(result.type) && result.type != DataType::BOOL;
    return result.set_number(truncates ? std::trunc(x.number()) : x.number());
  }
  if (!is_float(result.type)) return result.set_integer(x.integer().bits);
  // By way of a double, a 64-bit integer would be rounded twice.
  result.set_number(result.type == DataType::F64 ? x.number() : x.integer().single());
}

void apply(TypedOp op, const Element& x, const Element& y, const Element& z, const Element& out) {
  if (op == CAST) {
    cast(x, out);
  } else if (op == QUANTIZE) {
    const float steps = std::nearbyint(x.single() / y.single());
    out.set_number((std::isnan(steps) ? 0 : steps) + z.single());
  } else if (op == DEQUANTIZE) {
    const double real = static_cast<double>(x.single() - z.single()) * y.number();
    out.set_number(real);
  } else if (op == WHERE) {
    std::memcpy(out.address, x.number() != 0 ? y.address : z.address, size_of(out.type));
  } else if (is_comparison(op)) {
    out.set_integer(is_float(x.type) ? compare(op, x.number(), y.number())
                                     : compare(op, x.integer(), y.integer()));
  } else {
    out.set_integer(calculate(op, x.integer(), y.integer()));
  }
}

}  // namespace

template <>
void reference(const TypedElementwise& function, Views inputs, Views outputs) {
  const Shape& shape = outputs[0].info.shape;
  std::vector<TensorView> spread;
  for (const TensorView& input : inputs) spread.push_back(broadcast_to(input, shape));
  spread.resize(3, spread[0]);
  for_each_index(shape, [&](const Dims& index) {
    const auto at = [&](const TensorView& view) {
      return Element{address_of(view, index), view.info.type};
    };
    apply(function.op, at(spread[0]), at(spread[1]), at(spread[2]), at(outputs[0]));
  });
}

}  // namespace weft
