#include "compute/window.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "compute/budget.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {
namespace {

// Keeps every product of two parameters within 64 bits.
constexpr std::int64_t kMaxParameter = std::int64_t{1} << 30;
constexpr std::int64_t kMaxExtent = std::int64_t{1} << 61;

Dims checked(const Dims& values, std::string_view name, int count, std::int64_t least) {
  if (values.empty()) return Dims::filled(count, least);
  require(values.rank() == count, "{} is {}; expected {} values", name, values, count);
  for (const std::int64_t value : values) {
    require(value >= least && value <= kMaxParameter, "{} is {}; expected values from {} to {}",
            name, values, least, kMaxParameter);
  }
  return values;
}

Dims with_leading(const Dims& values, int rank, std::int64_t leading) {
  return joined(Dims::filled(rank - values.rank(), leading), values);
}

std::int64_t output_extent(const Window& window, int axis, bool ceil_mode) {
  const std::int64_t reach = (window.size[axis] - 1) * window.dilation[axis] + 1;
  const std::int64_t padded = window.before[axis] + window.input[axis] + window.after[axis];
  const std::int64_t stride = window.stride[axis];
  const std::int64_t room = padded - reach + (ceil_mode ? stride - 1 : 0);
  require(room >= 0, "the window spans {} along spatial axis {}, but the padded input has only {}",
          reach, axis, padded);
  const std::int64_t last = room / stride;
  const bool starts_past_input = window.source(axis, last, 0) >= window.input[axis];
  return ceil_mode && starts_past_input ? last : last + 1;
}

}  // namespace

std::int64_t Window::taps_below(int axis, std::int64_t at, std::int64_t limit) const {
  const std::int64_t start = source(axis, at, 0);
  return limit > start ? std::min(size[axis], ceil_div(limit - start, dilation[axis])) : 0;
}

std::int64_t Window::taps_inside(int axis, std::int64_t at) const {
  return taps_below(axis, at, input[axis]) - taps_below(axis, at, 0);
}

Window Window::with_rank(int rank) const {
  return {with_leading(input, rank, 1),    with_leading(output, rank, 1),
          with_leading(size, rank, 1),     with_leading(stride, rank, 1),
          with_leading(dilation, rank, 1), with_leading(before, rank, 0),
          with_leading(after, rank, 0)};
}

void require_padding_within_limit(const Window& window) {
  Shape padded = window.input;
  for (int axis = 0; axis < window.rank(); ++axis) {
    padded[axis] += window.before[axis] + window.after[axis];
  }
  require_within_limit(DataType::U8, padded, "one padded channel");
}

Window resolve_window(const Shape& tensor, const WindowParameters& parameters) {
  require(tensor.rank() >= 3 && tensor.rank() <= 5,
          "the input has shape {}; expected [N, C] and 1 to 3 spatial axes", tensor);
  for (const std::int64_t extent : tensor) {
    require(extent >= 0 && extent <= kMaxExtent, "shape {} is negative or too large", tensor);
  }
  const int rank = tensor.rank() - 2;
  require(!parameters.size.empty(), "the window has no size; expected {} values", rank);
  const bool two_sided = parameters.padding.rank() > rank;
  const Dims padding = checked(parameters.padding, "padding", two_sided ? 2 * rank : rank, 0);
  Window window{.input = tensor.slice(2, tensor.rank()),
                .output = {},
                .size = checked(parameters.size, "the window", rank, 1),
                .stride = checked(parameters.stride, "stride", rank, 1),
                .dilation = checked(parameters.dilation, "dilation", rank, 1),
                .before = padding.slice(0, rank),
                .after = padding.slice(padding.rank() - rank, padding.rank())};
  for (int axis = 0; axis < rank; ++axis) {
    window.output.push_back(output_extent(window, axis, parameters.ceil_mode));
  }
  return window;
}

}  // namespace weft
