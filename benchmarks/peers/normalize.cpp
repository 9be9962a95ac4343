#include "benchmarks/peers/builders.hpp"

namespace weft::peers {

Builders builders() {
  return {
      {"softmax",
       [](const Inputs& in, const Attributes& a) -> Outputs {
         return {softmax(in[0], a.integer("axis"))};
       }},
      {"log_softmax",
       [](const Inputs& in, const Attributes& a) -> Outputs {
         return {log_softmax(in[0], a.integer("axis"))};
       }},
      {"lrn",
       [](const Inputs& in, const Attributes& a) -> Outputs {
         return {lrn(in[0], {a.integer("size"), a.real("alpha"), a.real("beta"), a.real("bias")})};
       }},
      {"batch_norm", [](const Inputs& in, const Attributes&) -> Outputs {
         return {batch_norm(in[0], in[1], in[2], in[3], in[4])};
       }}};
}

}  // namespace weft::peers
