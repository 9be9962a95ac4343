#include "compute/quantized/softmax.hpp"

#include <algorithm>

#include "compute/shape_rules.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/quantized/elementwise_kernels.hpp"

namespace weft::cpu {
namespace {

// An estimate.
constexpr std::int64_t kLeastElementsPerThread = 8192;

// Slices are dense rows. Their steps gather in a block, whatever rows that spans, to be rounded.
class CodeSoftmax final : public IFunction {
 public:
  CodeSoftmax(const QuantizedSoftmax& softmax, const TensorInfo& x, Isa isa)
      : formula_(softmax, x),
        round_(kernels<CodeBlockKernels>(isa).round),
        length_(std::max<std::int64_t>(x.shape[softmax.axis], 1)),
        rows_(x.count() / length_),
        is_signed_(x.type == DataType::I8) {
    std::ranges::copy(formula_.weights, float_weights_);
  }

  void run(const Invocation& call) override {
    parallel_ranges(call, rows_, ceil_div(kLeastElementsPerThread, length_), [&](Range rows, int) {
      const Buffer from = call.inputs[0] + rows.begin * length_;
      auto* const to = call.outputs[0].as<std::uint8_t>() + rows.begin * length_;
      if (is_signed_) return run_rows(from.as<const std::int8_t>(), rows.size(), to);
      run_rows(from.as<const std::uint8_t>(), rows.size(), to);
    });
  }

 private:
  template <class T>
  void run_rows(const T* row, std::int64_t rows, std::uint8_t* to) const {
    alignas(64) float steps[kTypedBlock] = {};
    std::int64_t filled = 0;
    const auto flush = [&] {
      alignas(64) std::uint8_t codes[kTypedBlock];
      round_(steps, nullptr, &formula_.rounding, codes);
      to = std::copy_n(codes, filled, to);
      filled = 0;
    };
    for (; rows > 0; --rows, row += length_) {
      T greatest = row[0];
      for (std::int64_t i = 0; i < length_; ++i) greatest = std::max(greatest, row[i]);
      std::uint64_t sum = 0;
      for (std::int64_t i = 0; i < length_; ++i) sum += formula_.weights[greatest - row[i]];
      const float factor = formula_.factor_for(sum);
      for (std::int64_t done = 0; done < length_;) {
        const std::int64_t count = std::min(length_ - done, kTypedBlock - filled);
        for (std::int64_t i = 0; i < count; ++i) {
          steps[filled + i] = float_weights_[greatest - row[done + i]] * factor;
        }
        done += count;
        filled += count;
        if (filled == kTypedBlock) flush();
      }
    }
    flush();
  }

  SoftmaxFormula formula_;
  float float_weights_[256] = {};
  BlockKernel round_;
  std::int64_t length_;
  std::int64_t rows_;
  bool is_signed_;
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
