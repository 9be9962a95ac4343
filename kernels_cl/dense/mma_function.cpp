#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/function.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "mma.cl.hpp"
#include "mma_finish.cl.hpp"
#include "mma_job.cl.hpp"
#include "mma_ptx.cl.hpp"
#include "mma_stage.cl.hpp"
#include "mma_step.cl.hpp"
#include "mma_twin.cl.hpp"

namespace weft::opencl::dense {
namespace {

// `Product` of mma_job.cl: without windows, and with them.
struct MmaProduct {
  std::int64_t x = 0, bias = 0, residual = 0, y = 0, shares = 0;
  Divisor tiles_across;
  std::uint32_t rows, columns, depth, split_depth, splits;
  std::uint32_t panels, panel_chunks;
  std::int32_t x_pitch, residual_pitch, y_pitch, channel_stride;
  std::uint32_t has_bias;
  float low, high;
  std::int32_t x_matrix, weights_matrix, bias_matrix, residual_matrix, y_matrix;
};

static_assert(sizeof(MmaProduct) == 128, "the windows follow without a gap");

struct MmaWindows {
  struct Along {
    Divisor output;
    WindowAxis window;
  };

  MmaProduct product;
  Divisor channels;
  std::array<Along, 2> axes;
};

MmaWindows arguments_for(const Problem& problem, const MmaSchedule& schedule) {
  const Product& product = problem.product;
  const Axis& matrix = product.matrix_axes[0];
  const int slice = slice_steps(problem.weights.type);
  const auto depth = static_cast<std::uint32_t>(split_depth(problem, schedule));
  const auto panels = static_cast<std::uint32_t>(ceil_div(product.columns, kPanelColumns));
  const auto panel_chunks = static_cast<std::uint32_t>(ceil_div(product.depth, slice) * 128);
  const MmaProduct flat{
      .tiles_across = Divisor(ceil_div(product.columns, schedule.tile.width())),
      .rows = product.rows,
      .columns = product.columns,
      .depth = product.depth,
      .split_depth = depth,
      .splits = static_cast<std::uint32_t>(ceil_div(product.depth, depth)),
      .panels = panels,
      .panel_chunks = panel_chunks,
      .x_pitch = pixel_pitch(product).value_or(product.row_axes.back().x),
      .residual_pitch = pitch_of(product, &Axis::residual).value_or(0),
      .y_pitch = pitch_of(product, &Axis::y).value_or(0),
      .channel_stride = product.channel_stride,

      .has_bias = product.has_bias,

      .low = product.low,
      .high = product.high,
      .x_matrix = matrix.x,
      .weights_matrix = matrix.weights * static_cast<std::int32_t>(panels * panel_chunks),
      .bias_matrix = matrix.bias,
      .residual_matrix = matrix.residual,
      .y_matrix = matrix.y};
  return {flat,
          product.channels,
          {{{product.row_axes[0].extent, product.window[0]},
            {product.row_axes[1].extent, product.window[1]}}}};
}

Program program_for(const Problem& problem, const MmaSchedule& schedule, MatrixUnits units) {
  const MmaTile& tile = schedule.tile;
  const DataType type = problem.weights.type;
  std::string form(kMmaJobCl);
  form.append(units == MatrixUnits::PTX ? kMmaPtxCl : kMmaTwinCl);
  form.append(kMmaStageCl).append(kMmaStepCl).append(kMmaFinishCl).append(kMmaCl);
  return product_program(problem, slice_steps(type) / 4, form)
      .define("EPILOGUE", "INLINE")
      .define("WINDOWS", !pixel_pitch(problem.product))
      .define("RESIDUAL", problem.product.has_residual)
      .define("SPLITS", split_depth(problem, schedule) < problem.product.depth)
      .define("WHOLE_CHUNKS", has_whole_chunks(problem))
      .define("HALVES", type == DataType::F16)
      .define("SPLIT_FLOATS", type == DataType::F32)
      .define("SPLIT_SCALE", float_literal(kSplitScale))
      .define("OCTETS", tile.octets)
      .define("PANELS", tile.panels)
      .define("WARPS_DOWN", tile.warps_down)
      .define("WARPS_ACROSS", tile.warps_across)
      .define("WARPS_DEEP", tile.warps_deep)
      .define("DEPTH", std::int64_t{tile.slices} * slice_steps(type))
      .define("STAGES", tile.stages)
      .define("PASSES", tile.passes);
}

// Scratch holds the shares of a split reduction. Their counters are zero between runs.
class MmaFunction final : public IFunction {
 public:
  MmaFunction(const Problem& problem, const MmaSchedule& schedule,
              std::shared_ptr<const Memory> weights, const Device& device, Kernel multiply)
      : arguments_(arguments_for(problem, schedule)),
        has_windows_(!pixel_pitch(problem.product)),
        has_residual_(problem.product.has_residual),
        element_bytes_(static_cast<int>(size_of(problem.weights.type))),
        weights_(std::move(weights)),
        multiply_(std::move(multiply)) {
    const MmaTile& tile = schedule.tile;
    const MmaProduct& product = arguments_.product;
    const std::int64_t tiles = ceil_div(product.rows, tile.height()) * product.tiles_across.value;
    grid_ = {{tiles * tile.items(), product.splits, problem.product.matrices},
             {tile.items(), 1, 1}};
    if (product.splits == 1) return;
    const std::vector<std::uint32_t> zeros(problem.product.matrices * tiles * tile.passes);
    arrivals_ = device.allocate(std::span(zeros).size_bytes(), zeros.data());
    const std::int64_t per_store = tile.items() * 16 / element_bytes_;
    const std::int64_t share = round_up(tile.height() * tile.width() / tile.passes, per_store);
    share_bytes_ = zeros.size() * product.splits * share * sizeof(float);
  }

  std::size_t scratch_bytes(int /*threads*/) const override { return share_bytes_; }

  void run(const Invocation& call) override {
    MmaProduct& product = arguments_.product;
    const Handle x = open(call.inputs[0], element_bytes_, product.x);
    const Handle weights{weights_->buffer().base};
    const Handle bias =
        open(product.has_bias ? call.inputs[2] : Buffer{}, element_bytes_, product.bias);
    const Handle residual =
        open(has_residual_ ? call.inputs.back() : Buffer{}, element_bytes_, product.residual);
    const Handle y = open(call.outputs[0], element_bytes_, product.y);
    const Handle shares = open(call.scratch, sizeof(float), product.shares);
    const auto launch = [&](const auto&... more) {
      has_windows_ ? multiply_.launch(call, grid_, arguments_, x, weights, bias, y, more...)
                   : multiply_.launch(call, grid_, product, x, weights, bias, y, more...);
    };
    const auto with_residual = [&](const auto&... more) {
      has_residual_ ? launch(residual, more...) : launch(more...);
    };
    share_bytes_ > 0 ? with_residual(shares, Handle{arrivals_.buffer().base}) : with_residual();
  }

 private:
  MmaWindows arguments_;
  bool has_windows_;
  bool has_residual_;
  int element_bytes_;
  Grid grid_{};
  std::size_t share_bytes_ = 0;
  std::shared_ptr<const Memory> weights_;
  Memory arrivals_;
  Kernel multiply_;
};

}  // namespace

std::unique_ptr<IFunction> make_product(const Problem& problem, const MmaSchedule& schedule,
                                        const Operand& weights, const Device& device) {
  auto fragments = upload_fragments(problem, *weights.constant, device);
  if (fragments->bytes() == 0) return nullptr;
  Kernel multiply(device, program_for(problem, schedule, device.info().matrix_units), "multiply");
  if (multiply.max_group() < schedule.tile.items()) return nullptr;
  return std::make_unique<MmaFunction>(problem, schedule, std::move(fragments), device,
                                       std::move(multiply));
}

}  // namespace weft::opencl::dense
