// An inverted-residual block in one launch; see mma_block.cl.
#include <algorithm>
#include <utility>

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/mma_arguments.hpp"
#include "kernels_cl/dense/mma_costs.hpp"
#include "kernels_cl/dense/patch_window.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/dense/window_table.hpp"

namespace weft::opencl::dense {
namespace {

// mma_block.cl mirrors this.
struct Projection {
  std::uint32_t columns, panel_chunks, bias, factors;
  float low, high;
};

// All that is known once the fusion is decided.
struct BlockPlan {
  Block block;  // Its projection has lost the residual.
  bool has_residual;
  Problem projection;
  PatchWindow window;
  BlockSchedule schedule;
};

// The distances between pixels.
struct Pitches {
  std::int32_t y, residual;
};

class BlockFunction final : public IFunction {
 public:
  BlockFunction(const BlockPlan& plan, const Problem& expansion, Pitches pitches,
                const Device& device)
      : type_(expansion.type),
        multiply_(kernel_for_group(device,
                                   block_program(expansion, plan.schedule, plan.window,
                                                 plan.block.interleaves, device.info()),
                                   "multiply_block", plan.schedule.tile.items())),
        operands_(expansion, *plan.block.expand.signature.inputs[1].constant, plan.schedule.tile,
                  expansion.product.depth, device),
        patches_(plan.window, plan.schedule),
        coding_({expansion.coding.get(), plan.block.depthwise.coding.get(),
                 plan.projection.coding.get()},
                device),
        projection_weights_(upload_fragments(plan.projection,
                                             *plan.block.project.signature.inputs[1].constant,
                                             {.first_parts = !is_float(type_)}, device)) {
    const Product& projection = plan.projection.product;
    const std::int64_t width = kPanelColumns * std::int64_t{plan.schedule.out_panels};
    std::vector<std::uint32_t> table =
        window_table(plan.block.expand, plan.block.depthwise, plan.schedule.tile);
    std::vector<std::uint32_t> starts;
    for (TableLine& line : epilogue_lines(plan.block.project)) {
      starts.push_back(table.size() / 4);
      line.resize(round_up(projection.columns, width));
      table.insert(table.end(), line.begin(), line.end());
    }
    table_ = upload(table, device);
    projection_ = {projection.columns,
                   static_cast<std::uint32_t>(slice_count(DataType::F16, projection.depth) * 128),
                   starts.front(),
                   starts.back(),
                   projection.low,
                   projection.high};

    MmaProduct& product = operands_.product;
    product.tiles_across = Divisor(ceil_div(projection.columns, width));
    product.has_residual = plan.has_residual;
    product.y_pitch = pitches.y;
    product.residual_pitch = pitches.residual;
    const std::int64_t images = expansion.product.images();
    const int items = plan.schedule.tile.items();
    grid_ =
        Grid::linear(images * plan.schedule.patches() * product.tiles_across.value * items, items);
  }

  void run(const Invocation& call) override {
    MmaProduct& product = operands_.product;
    const Handle x = open(call.inputs[0], type_, product.x);
    const Handle y = open(call.outputs[0], type_, product.y);
    const Handle residual = open(call.inputs.back(), type_, product.residual);
    coding_.launch(multiply_, call, grid_, product, patches_, projection_, x,
                   operands_.weights_handle(), open(table_), open(*projection_weights_), y,
                   residual);
  }

 private:
  DataType type_;
  Kernel multiply_;
  MmaOperands operands_;
  Patches patches_;
  ChainCoding coding_;
  std::shared_ptr<const Memory> projection_weights_;
  Projection projection_{};
  Memory table_;
  Grid grid_{};
};

Selection select_block(const BlockPlan& plan, Signature signature, const Device& device) {
  const Problem expansion = first_problem(plan.block.expand, signature.inputs[0]);
  const Pitches pitches{settle_pixels(signature.outputs[0]),
                        plan.has_residual ? settle_pixels(signature.inputs[1]) : 0};
  return {.kernel = name_of(expansion, MmaSchedule{plan.schedule.tile}) + " > depthwise > gemm" +
                    (plan.block.interleaves ? " > shuffle" : ""),
          .signature = std::move(signature),
          .make = [plan, expansion, pitches, &device](const Signature& /*accepted*/) {
            return std::make_unique<BlockFunction>(plan, expansion, pitches, device);
          }};
}

// Whether each output pixel is the input's times a matrix, and then clamped at most.
bool is_projection(const Member& member, const Problem& problem) {
  const Shape& x = member.signature.inputs[0].shape;
  const Shape& y = member.signature.outputs[0].shape;
  return problem.product.depth == x[1] && x.slice(2, 4) == y.slice(2, 4) &&
         pixel_pitch(problem.product) && problem.activation.steps.empty() &&
         rules_of(problem).has_lookup == 0;
}

}  // namespace

std::optional<Fusion> fuse_block(Block block, const Device& device) {
  const bool adds = std::exchange(block.project.conv.epilogue.residual, false);
  if (adds) block.project.signature.inputs.pop_back();
  Shape shape = block.project.signature.outputs[0].shape;
  if (block.interleaves) shape[1] *= 2;
  const TensorInfo y(block.project.signature.outputs[0].type, shape,
                     block.project.signature.outputs[0].quantization);
  const std::optional<Problem> expansion = plain_problem(block.expand);
  const std::optional<Problem> projection = plain_problem(block.project);
  if (!expansion || !projection || y.type == DataType::F32 || y.count() > kMaxIndex ||
      (block.interleaves && (adds || projection->coding)) ||
      !is_projection(block.project, *projection)) {
    return std::nullopt;
  }
  const TensorInfo& between = block.expand.signature.outputs[0];
  const auto window = window_of({block.depthwise}, between);
  const auto first = window ? estimate_alone(*expansion, device) : std::nullopt;
  const auto last = first ? estimate_alone(*projection, device) : std::nullopt;
  const auto schedule =
      last ? block_schedule_for(*expansion, *window, projection->product.columns, device.info())
           : std::nullopt;
  if (!schedule) return std::nullopt;
  const auto patches = patch_schedule_for(*expansion, *window, device.info());
  const double unfused = first->cycles + window_cycles(*window, between, device.info());
  const double filtering = patches ? std::min(patches->cycles, unfused) : unfused;
  if (schedule->cycles >= filtering + kLaunchCycles + last->cycles) return std::nullopt;

  const BlockPlan plan{block, adds || block.interleaves, *projection, *window, *schedule};
  return Fusion{{y}, [plan, &device](Signature signature) {
                  return select_block(plan, std::move(signature), device);
                }};
}

}  // namespace weft::opencl::dense
