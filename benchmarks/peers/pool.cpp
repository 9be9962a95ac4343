#include "benchmarks/peers/builders.hpp"

namespace weft::peers {
namespace {

Builders::mapped_type windowed(Value (*pool)(const Value&, const PoolOptions&)) {
  return [=](const Inputs& in, const Attributes& a) -> Outputs {
    return {pool(in[0], {a.dims("window"), a.dims("stride"), a.dims("padding"), a.dims("dilation"),
                         a.flag("ceil_mode"), a.flag("count_padding")})};
  };
}

Builders::mapped_type global(Value (*pool)(const Value&)) {
  return [=](const Inputs& in, const Attributes&) -> Outputs { return {pool(in[0])}; };
}

}  // namespace

Builders builders() {
  return {{"max", windowed(max_pool)},
          {"average", windowed(average_pool)},
          {"l2", windowed(l2_pool)},
          {"global_max", global(global_max_pool)},
          {"global_average", global(global_average_pool)}};
}

}  // namespace weft::peers
