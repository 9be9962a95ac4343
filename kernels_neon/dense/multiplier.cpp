#include "kernels_neon/dense/multiplier.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <weft/operators/copy.hpp>

#include "compute/host_memory.hpp"
#include "kernels_neon/banded_function.hpp"

namespace weft::cpu {
namespace {

// Has one more axis, which counts the repeats of each channel.
Signature repeating_copy(const TensorInfo& input, const TensorInfo& repeated) {
  const std::int64_t multiplier = repeated.shape[1] / input.shape[1];
  TensorInfo from(input.type, input.shape);
  from.shape.push_back(multiplier);
  TensorInfo to = from;
  from.strides = input.strides;
  from.strides.push_back(0);
  to.strides = repeated.strides;
  to.strides[1] = multiplier;
  to.strides.push_back(1);
  return {{from}, {to}};
}

// The repeated input comes first in scratch.
class WithMultiplier final : public IFunction {
 public:
  WithMultiplier(const TensorInfo& input, const TensorInfo& repeated,
                 std::unique_ptr<IFunction> plain, const Device& device)
      : copy_(make_function(Copy{}, repeating_copy(input, repeated), device)),
        plain_(std::move(plain)),
        repeated_bytes_(round_up(repeated.bytes(), HostMemory::kAlignment)) {}

  std::size_t scratch_bytes(int threads) const override {
    return repeated_bytes_ + plain_->scratch_bytes(threads);
  }

  void run(const Invocation& call) override {
    std::array<Buffer, IBandedFunction::kMostInputs> inputs;
    std::ranges::copy(call.inputs, inputs.begin());
    inputs[0] = call.scratch;
    copy_->run({call.inputs.first(1), {inputs.data(), 1}, {}, call.threads});
    plain_->run({{inputs.data(), call.inputs.size()},
                 call.outputs,
                 call.scratch + repeated_bytes_,
                 call.threads});
  }

 private:
  std::unique_ptr<IFunction> copy_;
  std::unique_ptr<IFunction> plain_;
  std::int64_t repeated_bytes_;
};

}  // namespace

Selection select_with_multiplier(Signature signature, const Device& device,
                                 const std::function<Selection(Signature)>& select_plain) {
  const Operand input = signature.inputs[0];
  Shape shape = input.shape;
  shape[1] = signature.outputs[0].shape[1];
  const TensorInfo repeated = TensorInfo(input.type, shape, input.quantization).channels_last();
  signature.inputs[0] = repeated;
  Selection selection = select_plain(std::move(signature));
  selection.signature.inputs[0] = input;
  selection.make = [make_plain = selection.make, repeated, device](Signature accepted) {
    const Operand given = std::exchange(accepted.inputs[0], repeated);
    return std::make_unique<WithMultiplier>(given, repeated, make_plain(accepted), device);
  };
  return selection;
}

}  // namespace weft::cpu
