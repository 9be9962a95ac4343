// A convolution with the window and the mean that follow it; see mma_patches.cl.
#include "compute/arithmetic.hpp"
#include "compute/dense/conv.hpp"
#include "compute/message.hpp"
#include "compute/pool/pool.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/handle.hpp"
#include "kernels_cl/dense/members.hpp"
#include "kernels_cl/dense/mma_arguments.hpp"
#include "kernels_cl/dense/mma_costs.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/select.hpp"
#include "kernels_cl/dense/trial.hpp"

namespace weft::opencl::dense {
namespace {

constexpr std::int64_t kMostTaps = 5;

// mma_patches.cl mirrors this.
struct Patches {
  struct Along {
    Divisor patches;
    std::uint32_t input, output, before, size, step;
  };

  std::int64_t means = 0;
  std::array<Along, 2> axes;
  Divisor width, runs;
  float low, high, share;
};

Patches arguments_for(const PatchWindow& window, const PatchSchedule& schedule) {
  const Window& geometry = window.geometry;
  const auto along = [&](int axis, const PatchAxis& cut) {
    return Patches::Along{Divisor(cut.patches),
                          static_cast<std::uint32_t>(geometry.input[axis]),
                          static_cast<std::uint32_t>(geometry.output[axis]),
                          static_cast<std::uint32_t>(geometry.before[axis]),
                          static_cast<std::uint32_t>(cut.size),
                          static_cast<std::uint32_t>(cut.step)};
  };
  return {.axes = {along(1, schedule.across), along(0, schedule.down)},
          .width = Divisor(schedule.across.size),
          .runs = Divisor(ceil_div(schedule.across.step, kPatchRun)),
          .low = window.low,
          .high = window.high,
          .share = static_cast<float>(schedule.patches()) /
                   static_cast<float>(geometry.output.product())};
}

// All that is known once the fusion is decided.
struct Block {
  Member first;
  std::optional<Member> depthwise;
  PatchWindow window;
  PatchSchedule schedule;
};

// `Memory::table` of mma_patches.cl, for all tiles.
Memory upload_table(const Block& block, const Device& device) {
  const std::int64_t columns = block.first.signature.outputs[0].shape[1];
  const std::int64_t lines = block.window.table_lines();
  std::vector<float> table(round_up(columns, block.schedule.tile.width()) * lines);
  // `values` is [column][line].
  const auto fill = [&](std::int64_t first_line, const std::vector<double>& values) {
    const std::int64_t count = std::ssize(values) / columns;
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const std::int64_t column = i / count;
      const std::int64_t line = column / kPanelColumns * lines + first_line + i % count;
      table[line * kPanelColumns + column % kPanelColumns] = static_cast<float>(values[i]);
    }
  };
  fill(0, bias_of(block.first));
  if (block.depthwise) {
    fill(1, bias_of(*block.depthwise));
    fill(2, to_reals(block.depthwise->signature.inputs[1].constant->load()));
  }
  return device.allocate(std::span(table).size_bytes(), table.data());
}

class PatchFunction final : public IFunction {
 public:
  PatchFunction(const Block& block, const Problem& problem, std::int32_t y_pitch,
                const Device& device)
      : type_(problem.type),
        multiply_(kernel_for_group(
            device, program_for(problem, block.schedule, block.window, device.info()),
            "multiply_patches", block.schedule.tile.items())),
        operands_(problem, *block.first.signature.inputs[1].constant, block.schedule.tile,
                  problem.product.depth, device),
        patches_(arguments_for(block.window, block.schedule)),
        table_(upload_table(block, device)) {
    MmaProduct& product = operands_.product;
    product.y_pitch = y_pitch;
    const std::int64_t images = problem.product.row_axes.back().extent.value;
    const int items = block.schedule.tile.items();
    grid_ =
        Grid::linear(images * block.schedule.patches() * product.tiles_across.value * items, items);
  }

  void run(const Invocation& call) override {
    MmaProduct& product = operands_.product;
    const Handle x = open(call.inputs[0], type_, product.x);
    const Handle y = open(call.outputs.front(), type_, product.y);
    const Handle means = open(call.outputs.back(), type_, patches_.means);
    const auto launch = [&](const auto&... outputs) {
      multiply_.launch(call, grid_, product, patches_, x, operands_.weights_handle(), open(table_),
                       outputs...);
    };
    call.outputs.size() > 1 ? launch(y, means) : launch(y);
  }

 private:
  DataType type_;
  Kernel multiply_;
  MmaOperands operands_;
  Patches patches_;
  Memory table_;
  Grid grid_{};
};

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

Selection select_block(const Block& block, Signature signature, const Device& device) {
  Signature first = block.first.signature;
  first.inputs[0] = signature.inputs[0];
  first.outputs[0] = first.outputs[0].channels_last();
  const Problem problem = settled_problem(block.first.conv, first);
  signature.inputs[0] = first.inputs[0];

  const PatchWindow& window = block.window;
  std::string kernel = name_of(problem, MmaSchedule{block.schedule.tile});
  if (block.depthwise) kernel += " > depthwise";
  if (window.is_maximum && window.geometry.size[0] > 1) kernel += " > max pool";
  std::int32_t y_pitch = 0;
  if (window.gives_pixels) y_pitch = settle_pixels(signature.outputs.front());
  if (window.gives_means) {
    TensorInfo& means = signature.outputs.back();
    means = means.rank() == 2 ? means.row_major() : means.channels_last();
    kernel += " > mean";
  }
  return {.kernel = std::move(kernel),
          .signature = std::move(signature),
          .make = [block, problem, y_pitch, &device](const Signature& /*accepted*/) {
            return std::make_unique<PatchFunction>(block, problem, y_pitch, device);
          }};
}

}  // namespace

std::optional<Fusion> fuse_sequel(const Member& first, const Sequel& sequel, const Device& device) {
  const std::optional<Problem> problem = plain_problem(first);
  const TensorInfo& between = first.signature.outputs[0];
  const std::optional<PatchWindow> window = problem ? window_of(sequel, between) : std::nullopt;
  const auto alone = window ? estimate_alone(*problem, device) : std::nullopt;
  const auto schedule = alone ? patch_schedule_for(*problem, *window, device.info()) : std::nullopt;
  if (!schedule) return std::nullopt;

  const auto image = [&](std::int64_t height, std::int64_t width) {
    return TensorInfo(between.type, {between.shape[0], between.shape[1], height, width});
  };
  const auto step_over = [&](std::size_t bytes, std::int64_t multiply_adds = 0) {
    return step_cycles(bytes, static_cast<double>(multiply_adds), device.info());
  };
  const TensorInfo pixels = image(window->geometry.output[0], window->geometry.output[1]);
  const TensorInfo means = image(schedule->patches(), 1);
  double apart = alone->cycles;
  const std::int64_t taps = window->is_maximum ? 0 : window->geometry.size.product();
  if (sequel.window.index() > 0) {
    apart += step_over(between.bytes() + pixels.bytes(), pixels.count() * taps);
  }
  if (sequel.gives_means) apart += step_over(pixels.bytes());
  if (sequel.gives_means && schedule->patches() > 1) apart -= step_over(means.bytes());
  if (schedule->cycles >= apart || !passes_trial(*problem, schedule->tile, device))
    return std::nullopt;

  Fusion fusion;
  if (sequel.gives_pixels) fusion.outputs.push_back(pixels);
  if (sequel.gives_means) fusion.outputs.push_back(means);
  Block block{first, std::nullopt, *window, *schedule};
  if (const Member* depthwise = std::get_if<Member>(&sequel.window)) block.depthwise = *depthwise;
  fusion.select = [block, &device](Signature signature) {
    return select_block(block, std::move(signature), device);
  };
  return fusion;
}

}  // namespace weft::opencl::dense
