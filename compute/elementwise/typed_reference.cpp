// Integers are computed in 128 bits, where every operand keeps its value, and wrap as they are
// stored.
#include <algorithm>
#include <cmath>

#include "compute/elements.hpp"
#include "compute/elementwise/typed.hpp"

namespace weft {
namespace {

using enum TypedOp;
using Integer = __int128;

struct Element {
  std::byte* address;
  DataType type;

  double number() const { return load_number(address, type); }
  float single() const { return static_cast<float>(number()); }

  Integer integer() const {
    if (size_of(type) < 8) return static_cast<std::int64_t>(number());
    std::uint64_t bits = 0;
    std::memcpy(&bits, address, sizeof bits);
    return type == DataType::I64 ? Integer{static_cast<std::int64_t>(bits)} : Integer{bits};
  }

  void set_number(double value) const { store_number(address, type, value); }

  // The low bytes come first in memory.
  void set_integer(Integer value) const {
    if (type == DataType::BOOL) value = value != 0 ? 1 : 0;
    std::memcpy(address, &value, size_of(type));
  }
};

Integer wrapped_product(Integer x, Integer y) {
  return static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y);
}

Integer power(Integer x, Integer y) {
  if (y < 0) return x == 1 || x == -1 ? power(x, -y) : 0;
  if (y == 0) return 1;
  const Integer root = power(x, y / 2);
  return wrapped_product(wrapped_product(root, root), y % 2 == 0 ? 1 : x);
}

Integer calculate(TypedOp op, Integer x, Integer y) {
  const int shift = y < 0 || y > 64 ? 64 : static_cast<int>(y);
  switch (op) {
    case ADD: return x + y;
    case SUB: return x - y;
    case MUL: return wrapped_product(x, y);
    case DIV: return y == 0 ? 0 : x / y;
    case FMOD: return y == 0 ? 0 : x % y;
    case MOD: return y == 0 ? 0 : (x % y + y) % y;
    case POW: return power(x, y);
    case MINIMUM: return std::min(x, y);
    case MAXIMUM: return std::max(x, y);
    case SHIFT_LEFT: return wrapped_product(x, Integer{1} << shift);
    case SHIFT_RIGHT: return x >> shift;
    case AND: return x & y;
    case OR: return x | y;
    default: return x ^ y;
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
  if (!is_float(result.type)) return result.set_integer(x.integer());
  // By way of a double, a 64-bit integer would be rounded twice.
  result.set_number(result.type == DataType::F64 ? x.number() : static_cast<float>(x.integer()));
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
