#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/fragments.hpp"
#include "kernels_cl/dense/function.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/weights.hpp"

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
  const int slice = slice_steps(problem.type);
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

// Scratch holds the shares of a split reduction. Their counters are zero between runs.
class MmaFunction final : public IFunction {
 public:
  MmaFunction(const Problem& problem, const MmaSchedule& schedule, const Constant& weights,
              const Device& device, Kernel multiply)
      : arguments_(arguments_for(problem, schedule)),
        has_windows_(!pixel_pitch(problem.product)),
        has_residual_(problem.product.has_residual),
        type_(problem.type),
        bias_type_(problem.bias_type),
        result_type_(problem.result_type),
        weights_(upload_fragments(problem, weights, device)),
        coding_(problem, device, column_sums(problem, weights)),
        multiply_(std::move(multiply)) {
    const MmaTile& tile = schedule.tile;
    const MmaProduct& product = arguments_.product;
    const std::int64_t tiles = ceil_div(product.rows, tile.height()) * product.tiles_across.value;
    grid_ = {{tiles * tile.items(), product.splits, problem.product.matrices},
             {tile.items(), 1, 1}};
    if (product.splits == 1) return;
    const std::vector<std::uint32_t> zeros(problem.product.matrices * tiles * tile.passes);
    arrivals_ = device.allocate(std::span(zeros).size_bytes(), zeros.data());
    const std::int64_t per_store = tile.items() * slice_steps(type_) / 4;
    const std::int64_t share = round_up(tile.height() * tile.width() / tile.passes, per_store);
    share_bytes_ = zeros.size() * product.splits * share * sizeof(float);
  }

  std::size_t scratch_bytes(int /*threads*/) const override { return share_bytes_; }

  void run(const Invocation& call) override {
    MmaProduct& product = arguments_.product;
    const Handle x = open(call.inputs[0], type_, product.x);
    const Handle weights{weights_->buffer().base};
    const Handle bias =
        open(product.has_bias ? call.inputs[2] : Buffer{}, bias_type_, product.bias);
    const Handle residual =
        open(has_residual_ ? call.inputs.back() : Buffer{}, type_, product.residual);
    const Handle y = open(call.outputs[0], result_type_, product.y);
    const Handle shares = open(call.scratch, DataType::F32, product.shares);
    const auto launch = [&](const auto&... more) {
      has_windows_
          ? coding_.launch(multiply_, call, grid_, arguments_, x, weights, bias, y, more...)
          : coding_.launch(multiply_, call, grid_, product, x, weights, bias, y, more...);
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
  DataType type_;
  DataType bias_type_;
  DataType result_type_;
  Grid grid_{};
  std::size_t share_bytes_ = 0;
  std::shared_ptr<const Memory> weights_;
  DeviceCoding coding_;
  Memory arrivals_;
  Kernel multiply_;
};

}  // namespace

std::unique_ptr<IFunction> make_product(const Problem& problem, const MmaSchedule& schedule,
                                        const Operand& weights, const Device& device) {
  Kernel multiply(device, program_for(problem, schedule, device.info()), "multiply");
  if (multiply.max_group() < schedule.tile.items()) return nullptr;
  return std::make_unique<MmaFunction>(problem, schedule, *weights.constant, device,
                                       std::move(multiply));
}

}  // namespace weft::opencl::dense
