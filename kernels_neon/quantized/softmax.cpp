#include "compute/quantized/softmax.hpp"

#include <algorithm>

#include "compute/addressable.hpp"
#include "compute/shape_rules.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/quantized/softmax_kernels.hpp"

namespace weft::cpu {
namespace {

// An estimate.
constexpr std::int64_t kLeastElementsPerThread = 8192;

class CodeSoftmax final : public IFunction {
 public:
  CodeSoftmax(const QuantizedSoftmax& softmax, const TensorInfo& x, Isa isa)
      : formula_(softmax, x),
        kernel_(kernels<CodeSoftmaxKernels>(isa).of(x.type)),
        length_(std::max<std::int64_t>(x.shape[softmax.axis], 1)),
        rows_(x.count() / length_),
        pitch_(round_up(length_, kSoftmaxBlock)) {}

  std::size_t scratch_bytes(int threads) const override {
    return addressable(threads * pitch_ * sizeof(std::int32_t));
  }

  void run(const Invocation& call) override {
    const std::int64_t grain = ceil_div(kLeastElementsPerThread, length_);
    parallel_ranges(call, rows_, grain, [&](Range rows, int thread) {
      kernel_(formula_, {call.inputs[0].as<std::uint8_t>() + rows.begin * length_,
                         call.outputs[0].as<std::uint8_t>() + rows.begin * length_, rows.size(),
                         length_, call.scratch.as<std::int32_t>() + thread * pitch_});
    });
  }

 private:
  SoftmaxFormula formula_;
  CodeSoftmaxKernels::Kernel kernel_;
  std::int64_t length_;
  std::int64_t rows_;
  std::int64_t pitch_;
};

}  // namespace

template <>
Selection select(const QuantizedSoftmax& softmax, Signature signature, const Device& device) {
  Operand& x = signature.inputs[0];
  const int along = resolve_axis(softmax.axis, x.rank());
  Dims order;
  for (const std::int64_t axis : x.axis_order()) {
    if (axis != along) order.push_back(axis);
  }
  order.push_back(along);
  x.lay_out_as(x.in_order(order));
  signature.outputs[0].strides = x.strides;
  return {.kernel = "table softmax",
          .signature = std::move(signature),
          .make = [softmax, isa = device.isa](const Signature& accepted) {
            return std::make_unique<CodeSoftmax>(softmax, accepted.inputs[0], isa);
          }};
}

}  // namespace weft::cpu
