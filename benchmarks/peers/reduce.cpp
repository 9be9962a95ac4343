#include "benchmarks/peers/builders.hpp"

namespace weft::peers {
namespace {

template <class Options>
auto builder_of(Value (*function)(const Value&, const Dims&, const Options&)) {
  return [function](const Inputs& in, const Attributes& attributes) -> Outputs {
    return {function(in[0], attributes.dims("axes"), {.keep_dims = attributes.flag("keep_dims")})};
  };
}

}  // namespace

Builders builders() {
  return {{"sum", builder_of(reduce_sum)},         {"mean", builder_of(reduce_mean)},
          {"product", builder_of(reduce_product)}, {"sum_squares", builder_of(reduce_sum_squares)},
          {"min", builder_of(reduce_min)},         {"max", builder_of(reduce_max)},
          {"argmin", builder_of(argmin)},          {"argmax", builder_of(argmax)}};
}

}  // namespace weft::peers
