#include "benchmarks/peers/builders.hpp"

namespace weft::peers {

Builders builders() {
  return {{"conv",
           [](const Inputs& in, const Attributes& a) -> Outputs {
             return {conv(
                 in[0], in[1], in[2],
                 {a.dims("stride"), a.dims("padding"), a.dims("dilation"), a.integer("groups")})};
           }},
          {"linear",
           [](const Inputs& in, const Attributes&) -> Outputs {
             return {linear(in[0], in[1], in[2])};
           }},
          {"matmul",
           [](const Inputs& in, const Attributes&) -> Outputs { return {matmul(in[0], in[1])}; }}};
}

}  // namespace weft::peers
