#include <weft/cpu_target.hpp>

#include "compute/addressable.hpp"
#include "compute/arithmetic.hpp"
#include "compute/elementwise/evaluate.hpp"
#include "compute/host_memory.hpp"
#include "kernels_neon/elementwise/chain_pass.hpp"
#include "kernels_neon/elementwise/stages.hpp"

namespace weft::cpu {
namespace {

// The passes of a chain's stages, whose results lie in scratch until the last.
class FloatChain final : public IFunction {
 public:
  FloatChain(const Elementwise& chain, const Signature& signature, const Device& device) {
    if (signature.outputs[0].count() == 0) return;
    std::vector<TensorInfo> known(signature.inputs.begin(), signature.inputs.end());
    std::int64_t offset = 0;
    for (const Stage& stage : split_into_stages(chain, signature)) {
      std::vector<TensorInfo> inputs;
      inputs.reserve(stage.sources.size());
      for (const int source : stage.sources) inputs.push_back(known[source]);
      passes_.push_back({{stage.chain, inputs, stage.result, device}, stage.sources, offset});
      known.push_back(stage.result);
      offset += round_up(stage.result.bytes(), HostMemory::kAlignment);
    }
  }

  std::size_t scratch_bytes(int /*threads*/) const override {
    return addressable(passes_.empty() ? 0 : passes_.back().scratch_offset);
  }

  void run(const Invocation& call) override {
    std::byte* known[kMaxChainInputs + 1];
    std::byte** next = known;
    for (const Buffer& input : call.inputs) *next++ = input.as<std::byte>();
    for (const Pass& pass : passes_) {
      const bool is_last = &pass == &passes_.back();
      *next = (is_last ? call.outputs[0] : call.scratch + pass.scratch_offset).as<std::byte>();
      std::byte* tensors[kMaxChainInputs + 1];
      for (std::size_t i = 0; i < pass.sources.size(); ++i) tensors[i] = known[pass.sources[i]];
      tensors[pass.sources.size()] = *next++;
      pass.chain.run(call, tensors);
    }
  }

 private:
  struct Pass {
    ChainPass chain;
    std::vector<int> sources;
    std::int64_t scratch_offset;
  };
  std::vector<Pass> passes_;
};

}  // namespace

template <>
Selection select(const Elementwise& chain, Signature signature, const Device& device) {
  if (std::string refusal = float_lanes_refusal(signature); !refusal.empty()) return {refusal};
  agree_on_layout(signature);
  return {.kernel = "float chain",
          .signature = std::move(signature),
          .make = [chain, device](const Signature& accepted) {
            return std::make_unique<FloatChain>(chain, accepted, device);
          }};
}

}  // namespace weft::cpu
