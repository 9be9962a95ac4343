#include "compute/detection/non_zero.hpp"

#include <algorithm>
#include <cmath>

#include "compute/arithmetic.hpp"
#include "kernels_cl/detection/engines.hpp"
#include "kernels_cl/items.hpp"
#include "non_zero.cl.hpp"

namespace weft::opencl {
namespace {

class NonZeroFunction final : public IFunction {
 public:
  // A work-item reads its own chunk and the counts of all, so the two are about equally long.
  NonZeroFunction(const detection::Mask& mask, const Device& device)
      : mask_(mask),
        chunks_(1 + static_cast<std::int32_t>(std::sqrt(mask.size))),
        chunk_(static_cast<std::int32_t>(ceil_div(mask.size, chunks_))),
        count_(device, Program({kNonZeroCl}), "count_true"),
        write_(device, Program({kNonZeroCl}), "write_true") {}

  std::size_t scratch_bytes(int /*threads*/) const override {
    return chunks_ * sizeof(std::int32_t);
  }

  void run(const Invocation& call) override {
    count_.launch(call, item_each(count_, chunks_), call.inputs[0], call.scratch, mask_, chunk_,
                  chunks_);
    write_.launch(call, item_each(write_, chunks_), call.inputs[0], call.scratch, call.outputs[0],
                  call.outputs[1], mask_, chunk_, chunks_);
  }

 private:
  detection::Mask mask_;
  std::int32_t chunks_;
  std::int32_t chunk_;
  Kernel count_;
  Kernel write_;
};

}  // namespace

template <>
Selection select(const NonZero& op, Signature signature, const Device& device) {
  return {.kernel = "non_zero",
          .signature = detection::signature_for(op, std::move(signature)),
          .make = [&device](const Signature& accepted) {
            return std::make_unique<NonZeroFunction>(detection::mask_of(accepted.inputs[0]),
                                                     device);
          }};
}

}  // namespace weft::opencl
