#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/elementwise/broadcast.hpp"
#include "compute/elementwise/evaluate.hpp"
#include "elementwise.cl.hpp"
#include "kernels_cl/elementwise/formula_source.hpp"
#include "kernels_cl/elementwise/lanes.hpp"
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

// `Loops` of elementwise.cl.
template <std::size_t Inputs>
struct Loops {
  std::int64_t strides[Inputs + 1][kMaxRank];
  std::uint32_t extents[kMaxRank];
  std::uint32_t rank;
  std::uint32_t columns;
  std::uint32_t items;
};

class FloatChain final : public IFunction {
 public:
  FloatChain(const Elementwise& chain, const Signature& signature, const Device& device)
      : width_(lane_count(device.info(), signature.outputs[0].type)),
        kernel_(device, program_for(chain, signature, width_), "elementwise"),
        loops_(broadcast_loops(
            std::vector<TensorInfo>(signature.inputs.begin(), signature.inputs.end()),
            signature.outputs[0])),
        items_(loops_.extents) {
    items_[-1] = ceil_div(items_[-1], width_);
  }

  void run(const Invocation& call) override { launch(call, std::index_sequence<0>{}); }

 private:
  // The kernel has parameters for each input, so their number is counted up to at compile time.
  template <std::size_t... n>
  void launch(const Invocation& call, std::index_sequence<n...> /*inputs*/) {
    constexpr std::size_t kInputs = sizeof...(n);
    if constexpr (kInputs < kMaxChainInputs) {
      if (call.inputs.size() > kInputs) return launch(call, std::index_sequence<n..., kInputs>{});
    }
    Loops<kInputs> loops{};
    loops.rank = items_.rank();
    loops.columns = loops_.extents[-1];
    loops.items = items_.product();
    for (int axis = 0; axis < items_.rank(); ++axis) {
      loops.extents[axis] = items_[-1 - axis];
      for (std::size_t i = 0; i <= kInputs; ++i) {
        loops.strides[i][axis] = loops_.strides[i][-1 - axis];
      }
    }
    kernel_.launch(call, independent_items(loops.items, kernel_), call.inputs[n]...,
                   call.outputs[0], loops);
  }

  int width_;
  Kernel kernel_;
  BroadcastLoops loops_;
  Shape items_;
};

}  // namespace

template <>
Selection select(const Elementwise& chain, Signature signature, const Device& device) {
  for (const std::string& refusal :
       {float_lanes_refusal(signature), item_count_refusal(signature.outputs[0])}) {
    if (!refusal.empty()) return {refusal};
  }
  agree_on_layout(signature);
  return {.kernel = "float chain",
          .signature = std::move(signature),
          .make = [chain, &device](const Signature& accepted) {
            return std::make_unique<FloatChain>(chain, accepted, device);
          }};
}

}  // namespace weft::opencl
