#include "kernels_cl/elementwise/broadcast_function.hpp"

#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/elementwise/broadcast.hpp"
#include "compute/elementwise/evaluate.hpp"
#include "kernels_cl/elementwise/lanes.hpp"

namespace weft::opencl {
namespace {

// `Loops` of elementwise.cl.
template <std::size_t Inputs>
struct Loops {
  std::int64_t strides[Inputs + 1][kMaxRank];
  std::uint32_t extents[kMaxRank];
  std::uint32_t rank;
  std::uint32_t columns;
  std::uint32_t items;
};

class BroadcastFunction final : public IFunction {
 public:
  BroadcastFunction(const Device& device, const Program& program, int width,
                    const Signature& signature)
      : kernel_(device, program, "elementwise"),
        loops_(broadcast_loops(
            std::vector<TensorInfo>(signature.inputs.begin(), signature.inputs.end()),
            signature.outputs[0])),
        items_(loops_.extents) {
    items_[-1] = ceil_div(items_[-1], width);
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

  Kernel kernel_;
  BroadcastLoops loops_;
  Shape items_;
};

}  // namespace

std::unique_ptr<IFunction> broadcast_function(const Device& device, const Program& program,
                                              int width, const Signature& signature) {
  return std::make_unique<BroadcastFunction>(device, program, width, signature);
}

}  // namespace weft::opencl
