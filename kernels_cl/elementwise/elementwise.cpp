#include "compute/elementwise/broadcast.hpp"
#include "elementwise.cl.hpp"
#include "kernels_cl/elementwise/broadcast_function.hpp"
#include "kernels_cl/elementwise/formula_source.hpp"
#include "kernels_cl/elementwise/lanes.hpp"
#include "kernels_cl/first_refusal.hpp"
#include "kernels_cl/items.hpp"
#include "lanes.cl.hpp"

namespace weft::opencl {
namespace {

Program program_for(const Elementwise& chain, const Signature& signature, int width) {
  std::string inputs;
  for (int n = 0; n < chain.inputs; ++n) {
    inputs += message("{}F({}, {})", n > 0 ? ", " : "", n, signature.inputs[n].type);
  }
  return Program{kLanesCl, formula_source(chain, "formula", "Lanes"), kElementwiseCl}
      .define("WIDTH", width)
      .define("INPUTS", chain.inputs)
      .define("EACH_INPUT(F)", inputs)
      .define("OUT", to_string(signature.outputs[0].type))
      .divide_exactly();
}

}  // namespace

template <>
Selection select(const Elementwise& chain, Signature signature, const Device& device) {
  const std::string refusal =
      first_refusal({float_lanes_refusal(signature), item_count_refusal(signature.outputs[0])});
  if (!refusal.empty()) return {refusal};
  agree_on_layout(signature);
  return {.kernel = "float chain",
          .signature = std::move(signature),
          .make = [chain, &device](const Signature& accepted) {
            const int width = lane_count(device.info(), accepted.outputs[0].type);
            return broadcast_function(device, program_for(chain, accepted, width), width, accepted);
          }};
}

}  // namespace weft::opencl
