#include "kernels_cl/elementwise/broadcast_function.hpp"

#include <utility>

#include "compute/arithmetic.hpp"
#include "compute/elementwise/broadcast.hpp"
#include "compute/elementwise/evaluate.hpp"
#include "kernels_cl/items.hpp"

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

BroadcastLoops loops_of(const Signature& signature, bool has_parameters) {
  std::vector<TensorInfo> inputs(signature.inputs.begin(), signature.inputs.end());
  if (has_parameters) inputs.emplace_back();
  return broadcast_loops(inputs, signature.outputs[0]);
}

class BroadcastFunction final : public IFunction {
 public:
  BroadcastFunction(const Device& device, const Program& program, int width,
                    const Signature& signature, std::span<const std::byte> parameters)
      : kernel_(device, program, "elementwise"),
        loops_(loops_of(signature, !parameters.empty())),
        items_(loops_.extents) {
    items_[-1] = ceil_div(items_[-1], width);
    if (!parameters.empty()) parameters_ = device.allocate(parameters.size(), parameters.data());
  }

  void run(const Invocation& call) override { launch(call, std::index_sequence<0>{}); }

 private:
  // The kernel has parameters for each input, so their number is counted up to at compile time.
  template <std::size_t... n>
  void launch(const Invocation& call, std::index_sequence<n...> /*inputs*/) {
    constexpr std::size_t kInputs = sizeof...(n);
    if constexpr (kInputs < kMaxChainInputs) {
      if (loops_.strides.size() > kInputs + 1)
        return launch(call, std::index_sequence<n..., kInputs>{});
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
    kernel_.launch(call, item_each(kernel_, loops.items, kLargeGroup),
                   (n < call.inputs.size() ? call.inputs[n] : parameters_.buffer())...,
                   call.outputs[0], loops);
  }

  Kernel kernel_;
  BroadcastLoops loops_;
  Shape items_;
  Memory parameters_;
};

}  // namespace

std::unique_ptr<IFunction> broadcast_function(const Device& device, const Program& program,
                                              int width, const Signature& signature,
                                              std::span<const std::byte> parameters) {
  return std::make_unique<BroadcastFunction>(device, program, width, signature, parameters);
}

}  // namespace weft::opencl
