#include "kernels_neon/reduce/bounds.hpp"

#include <cmath>

#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/last_cache.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/reduce/bounds_kernels.hpp"

namespace weft::cpu {
namespace {

constexpr std::int64_t kLeastPerThread = 32768;  // As for the other reductions.

// The scratch holds each thread's bounds.
class BoundsFunction final : public IFunction {
 public:
  BoundsFunction(const Signature& signature, const Device& device)
      : kernels_(kernels<BoundsKernels>(device.isa)),
        count_(signature.inputs[0].count()),
        fetches_(fetches_from_last_cache(bytes_of(signature), device)) {}

  std::size_t scratch_bytes(int threads) const override { return threads * sizeof(Bounds); }

  void run(const Invocation& call) override {
    const std::span all(call.scratch.as<Bounds>(), thread_count(call));
    std::ranges::fill(all, Bounds{INFINITY, -INFINITY});
    parallel_ranges(call, count_, kLeastPerThread, [&](Range mine, int thread) {
      kernels_.widen(all[thread], call.inputs[0].as<float>() + mine.begin, mine.size(), fetches_);
    });
    Bounds whole = all.front();
    for (const auto [least, greatest] : all) {
      if (least < whole.least || std::isnan(least)) whole.least = least;
      if (greatest > whole.greatest || std::isnan(greatest)) whole.greatest = greatest;
    }
    *call.outputs[0].as<float>() = whole.least;
    *call.outputs[1].as<float>() = whole.greatest;
  }

 private:
  BoundsKernels kernels_;
  std::int64_t count_;
  bool fetches_;
};

}  // namespace

Selection select_bounds(Signature signature, const Device& device) {
  Operand& input = signature.inputs[0];
  input.lay_out_as(input.in_order(input.axis_order()));
  return {.kernel = "least and greatest",
          .signature = std::move(signature),
          .make = [device](const Signature& accepted) {
            return std::make_unique<BoundsFunction>(accepted, device);
          }};
}

}  // namespace weft::cpu
