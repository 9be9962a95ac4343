#include "compute/detection/non_zero.hpp"

#include <algorithm>

#include "compute/addressable.hpp"
#include "kernels_neon/detection/kernels.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

class NonZeroFunction final : public IFunction {
 public:
  NonZeroFunction(const detection::Mask& mask, Isa isa)
      : mask_(mask), kernels_(kernels<NonZeroKernels>(isa)) {}

  std::size_t scratch_bytes(int /*threads*/) const override {
    return addressable(mask_.rank == 1 ? 0 : mask_.size * sizeof(std::int32_t));
  }

  void run(const Invocation& call) override {
    auto* const rows = call.outputs[0].as<std::int32_t>();
    auto* const places = mask_.rank == 1 ? rows : call.scratch.as<std::int32_t>();
    const std::int32_t count =
        kernels_.find_true(call.inputs[0].as<std::uint8_t>(), mask_.size, places);
    const std::int64_t rank = mask_.rank;
    if (rank > 1) unravel({places, places + count}, rows);
    std::fill(rows + count * rank, rows + mask_.size * rank, -1);
    *call.outputs[1].as<std::int32_t>() = count;
  }

 private:
  // The places ascend, so only the first of each line takes divisions.
  void unravel(std::span<const std::int32_t> places, std::int32_t* rows) const {
    const int last = mask_.rank - 1;
    const std::int32_t width = mask_.shape[last];
    std::int32_t index[kMaxRank] = {};
    std::int32_t line_start = 0;
    for (const std::int32_t place : places) {
      if (place - line_start >= width) {
        std::int32_t line = place / width;
        line_start = line * width;
        for (int axis = last - 1; axis >= 0; line /= mask_.shape[axis--]) {
          index[axis] = line % mask_.shape[axis];
        }
      }
      for (int axis = 0; axis < last; ++axis) *rows++ = index[axis];
      *rows++ = place - line_start;
    }
  }

  detection::Mask mask_;
  NonZeroKernels kernels_;
};

}  // namespace

template <>
Selection select(const NonZero& op, Signature signature, const Device& device) {
  return {.kernel = "non_zero",
          .signature = detection::signature_for(op, std::move(signature)),
          .make = [isa = device.isa](const Signature& accepted) {
            return std::make_unique<NonZeroFunction>(detection::mask_of(accepted.inputs[0]), isa);
          }};
}

}  // namespace weft::cpu
