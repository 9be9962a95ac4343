#include "compute/copy/parameters.hpp"

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"

namespace weft {

void require_at_least(const Dims& values, std::string_view name, std::int64_t least) {
  for (const std::int64_t value : values) {
    require(value >= least, "{} is {}; expected at least {}", name, values, least);
    require(value <= kFar, "{} is {}; expected at most {}", name, values, kFar);
  }
}

Dims for_last_axes(const Dims& values, std::string_view name, int rank) {
  require(values.rank() <= rank, "{} is {}; expected at most the input's {} axes", name, values,
          rank);
  return joined(Dims::filled(rank - values.rank(), 0), values);
}

std::int64_t checked_product(const Dims& factors) {
  std::int64_t product = 1;
  for (const std::int64_t factor : factors) {
    require(product == 0 || factor <= kFar / product, "the product of {} is too large to address",
            factors);
    product *= factor;
  }
  return product;
}

std::string listed(std::initializer_list<NamedDims> lists) {
  std::string text;
  for (const auto& [name, values] : lists) {
    if (!values.empty()) text += message("{}{} {}", text.empty() ? "" : ", ", name, values);
  }
  return text;
}

}  // namespace weft
