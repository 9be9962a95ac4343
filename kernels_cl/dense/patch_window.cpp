#include "kernels_cl/dense/patch_window.hpp"

#include "compute/arithmetic.hpp"
#include "compute/dense/conv.hpp"
#include "compute/pool/pool.hpp"

namespace weft::opencl::dense {
namespace {

constexpr std::int64_t kMostTaps = 5;

Patches::Along along(const Window& window, int axis, const PatchAxis& cut) {
  return {Divisor(cut.patches),
          static_cast<std::uint32_t>(window.input[axis]),
          static_cast<std::uint32_t>(window.output[axis]),
          static_cast<std::uint32_t>(window.before[axis]),
          static_cast<std::uint32_t>(cut.size),
          static_cast<std::uint32_t>(cut.step)};
}

}  // namespace

Patches::Patches(const PatchWindow& window, const PatchSchedule& schedule)
    : axes{along(window.geometry, 1, schedule.across), along(window.geometry, 0, schedule.down)},
      width(schedule.across.size),
      runs(ceil_div(schedule.across.step, schedule.run)),
      low(window.low),
      high(window.high),
      share(static_cast<float>(schedule.patches()) /
            static_cast<float>(window.geometry.output.product())) {}

std::optional<PatchWindow> window_of(const Sequel& sequel, const TensorInfo& between) {
  if (sequel.gives_means && !is_float(between.type)) return std::nullopt;
  PatchWindow window{
      .geometry = {}, .gives_pixels = sequel.gives_pixels, .gives_means = sequel.gives_means};
  if (const Member* member = std::get_if<Member>(&sequel.window)) {
    const std::optional<Problem> problem = plain_problem(*member);
    const Shape& filters = member->signature.inputs[1].shape;
    if (!problem || !problem->sliding || filters[1] != 1 || filters[0] != between.shape[1]) {
      return std::nullopt;
    }
    window.geometry = conv_window(member->conv, between.shape, filters);
    window.is_maximum = false;
    window.activation = problem->activation;
    window.rules = rules_of(*problem);
    window.low = problem->product.low;
    window.high = problem->product.high;
  } else {
    const Pool* given = std::get_if<Pool>(&sequel.window);
    const Pool pool = given ? *given : Pool{PoolKind::MAX, {{1, 1}}};
    if (pool.kind != PoolKind::MAX) return std::nullopt;
    window.geometry = pool_window(pool, between.shape);
  }
  const Window& g = window.geometry;
  const bool is_usual = g.size[0] == g.size[1] && g.size[0] <= kMostTaps &&
                        g.stride[0] == g.stride[1] && g.stride[0] <= 2 &&
                        g.dilation == Dims{1, 1} && g.output.product() > 0 &&
                        g.output.product() * between.shape.slice(0, 2).product() <= kMaxIndex;
  return is_usual ? std::optional(window) : std::nullopt;
}

}  // namespace weft::opencl::dense
