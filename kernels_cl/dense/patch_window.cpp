#include "kernels_cl/dense/patch_window.hpp"

#include "compute/arithmetic.hpp"
#include "compute/dense/conv.hpp"
#include "compute/pool/pool.hpp"
#include "kernels_cl/dense/fragments.hpp"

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

std::vector<float> window_table(const Member& first, const std::optional<Member>& depthwise,
                                const MmaTile& tile) {
  const std::int64_t columns = first.signature.outputs[0].shape[1];
  const std::int64_t lines = depthwise ? 2 + depthwise->signature.inputs[1].count() / columns : 1;
  const std::int64_t in_group = columns / first.conv.groups;
  const std::int64_t padded = round_up(in_group, tile.width());
  std::vector<float> table(first.conv.groups * padded * lines);
  // `values` is [column][line].
  const auto fill = [&](std::int64_t first_line, const std::vector<double>& values) {
    const std::int64_t count = std::ssize(values) / columns;
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const std::int64_t column = i / count / in_group * padded + i / count % in_group;
      const std::int64_t line = column / kPanelColumns * lines + first_line + i % count;
      table[line * kPanelColumns + column % kPanelColumns] = static_cast<float>(values[i]);
    }
  };
  fill(0, bias_of(first));
  if (depthwise) {
    fill(1, bias_of(*depthwise));
    fill(2, to_reals(depthwise->signature.inputs[1].constant->load()));
  }
  return table;
}

}  // namespace weft::opencl::dense
