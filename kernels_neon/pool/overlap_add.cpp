#include "compute/pool/overlap_add.hpp"

#include "compute/addressable.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/parallel.hpp"
#include "kernels_neon/pool/overlap_kernels.hpp"

namespace weft::cpu {
namespace {

constexpr std::int64_t kLeastPerThread = 8192;  // Elements; an estimate for a Zen 4.

class OverlapFunction final : public IFunction {
 public:
  OverlapFunction(const OverlapAdd& op, const TensorInfo& patches, Isa isa)
      : patches_(patches),
        coverage_(coverage_of(op, patches)),
        kernels_(kernels<OverlapKernels>(isa)),
        lines_per_thread_(round_up(op.window.product() / op.window[-1], 64 / sizeof(float*))) {}

  std::size_t scratch_bytes(int threads) const override {
    return addressable(threads * lines_per_thread_ * sizeof(float*));
  }

  void run(const Invocation& call) override {
    if (patches_.count() == 0) return;
    const std::int64_t pixels = patches_.shape[0] * coverage_.image.product();
    const std::int64_t width = coverage_.image[2];
    const std::int64_t grain = ceil_div(kLeastPerThread, patches_.shape[2]);
    parallel_ranges(call, pixels, grain, [&](Range range, int thread) {
      for (std::int64_t first = range.begin; first < range.end;) {
        const std::int64_t end = std::min(range.end, first - first % width + width);
        sum_run(call, {first, end}, call.scratch.as<const float*>() + thread * lines_per_thread_);
        first = end;
      }
    });
  }

 private:
  std::span<const std::int64_t> offsets_at(std::int64_t position) const {
    const std::int64_t* const offsets = coverage_.offsets.data();
    return {offsets + coverage_.starts[position], offsets + coverage_.starts[position + 1]};
  }

  // `pixels` count through all images, and lie within one row.
  void sum_run(const Invocation& call, Range pixels, const float** lines) const {
    const std::int64_t planes = coverage_.image[0];
    const std::int64_t height = coverage_.image[1];
    const std::int64_t width = coverage_.image[2];
    const std::int64_t channels = patches_.shape[2];
    const std::int64_t row = pixels.begin / width;
    const float* const image =
        call.inputs[0].as<float>() + row / height / planes * patches_.strides[0];
    std::int64_t count = 0;
    for (const std::int64_t of_plane : offsets_at(row / height % planes)) {
      for (const std::int64_t of_row : offsets_at(planes + row % height)) {
        lines[count++] = image + of_plane + of_row;
      }
    }
    kernels_.sum_row({.lines = lines,
                      .line_count = count,
                      .starts = &coverage_.starts[planes + height + pixels.begin % width],
                      .offsets = coverage_.offsets.data(),
                      .bias = call.inputs.size() == 2 ? call.inputs[1].as<float>() : nullptr,
                      .to = call.outputs[0].as<float>() + pixels.begin * channels,
                      .pixels = pixels.size(),
                      .channels = channels});
  }

  TensorInfo patches_;
  Coverage coverage_;
  OverlapKernels kernels_;
  std::int64_t lines_per_thread_;
};

}  // namespace

template <>
Selection select(const OverlapAdd& op, Signature signature, const Device& device) {
  Operand& patches = signature.inputs[0];
  if (patches.shape[2] > 1 && patches.strides[2] != 1) {
    Dims order{0};
    for (int axis = 3; axis < patches.rank(); ++axis) order.push_back(axis);
    order.push_back(1);
    order.push_back(2);
    patches.lay_out_as(patches.in_order(order));
  }
  if (signature.inputs.size() == 2) signature.inputs[1].strides = {1};
  signature.outputs[0] = signature.outputs[0].channels_last();
  return {.kernel = "overlap add",
          .signature = std::move(signature),
          .make = [op, isa = device.isa](const Signature& accepted) {
            return std::make_unique<OverlapFunction>(op, accepted.inputs[0], isa);
          }};
}

}  // namespace weft::cpu
