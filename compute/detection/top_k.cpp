#include <algorithm>
#include <cmath>
#include <numeric>

#include <weft/operators/top_k.hpp>

#include "compute/detection/rules.hpp"
#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

bool is_less(const std::byte* a, const std::byte* b, DataType type) {
  const double x = load_number(a, type);
  const double y = load_number(b, type);
  if (x == y && (type == DataType::I64 || type == DataType::U64)) {
    // Integers that round to one double have one sign, so their bits order them.
    std::uint64_t bits[2];
    std::memcpy(&bits[0], a, sizeof *bits);
    std::memcpy(&bits[1], b, sizeof *bits);
    return bits[0] < bits[1];
  }
  return x < y || (std::isnan(y) && !std::isnan(x));
}

}  // namespace

template <>
Description describe(const TopK& top) {
  return {"top_k",
          message("{} {}, axis {}", top.k, top.largest ? "largest" : "smallest", top.axis)};
}

template <>
std::vector<TensorInfo> infer(const TopK& top, Operands inputs) {
  require_input_count(inputs, 1, 1);
  const Operand& input = inputs[0];
  require_one_scale(input.quantization, "the input");
  const int axis = resolve_axis(top.axis, input.rank());
  const std::int64_t length = input.shape[axis];
  require(top.k >= 0 && top.k <= length, "k is {}; expected 0 to {}", top.k, length);
  require(length <= INT32_MAX, "axis {} has {} elements; i32 indices reach {}", axis, length,
          INT32_MAX);
  Shape shape = input.shape;
  shape[axis] = top.k;
  return {{input.type, shape, input.quantization}, {DataType::I32, shape}};
}

template <>
void reference(const TopK& top, Views inputs, Views outputs) {
  const TensorInfo& input = inputs[0].info;
  Shape lists = input.shape;
  lists[top.axis] = 1;
  std::vector<std::int64_t> order(input.shape[top.axis]);
  for_each_index(lists, [&](Dims index) {
    const auto element = [&](const TensorView& view, std::int64_t at) {
      index[top.axis] = at;
      return address_of(view, index);
    };
    const auto beats = [&](std::int64_t a, std::int64_t b) {
      if (top.largest) std::swap(a, b);
      return is_less(element(inputs[0], a), element(inputs[0], b), input.type);
    };
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::int64_t a, std::int64_t b) {
      return beats(a, b) || (a < b && !beats(b, a));
    });
    for (std::int64_t place = 0; place < top.k; ++place) {
      std::memcpy(element(outputs[0], place), element(inputs[0], order[place]),
                  size_of(input.type));
      store_number(element(outputs[1], place), DataType::I32, static_cast<double>(order[place]));
    }
  });
}

}  // namespace weft
