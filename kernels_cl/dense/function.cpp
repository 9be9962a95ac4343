#include "kernels_cl/dense/function.hpp"

#include <algorithm>

#include "columns.cl.hpp"
#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "epilogue.cl.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/elementwise/formula_source.hpp"
#include "lanes.cl.hpp"
#include "pack_weights.cl.hpp"
#include "product.cl.hpp"
#include "staged.cl.hpp"
#include "streamed.cl.hpp"

namespace weft::opencl::dense {
namespace {

// The function of lanes.cl that converts a stored vector; `direction` is "from" or "to".
std::string conversion(std::string_view direction, DataType type) {
  if (type == DataType::F32) return "";
  return message("{}_{}", direction, type == DataType::F16 ? "halves" : "bfloats");
}

Program program_for(const Problem& problem, const Tile& tile) {
  std::string form(kProductCl);
  form.append(kEpilogueCl)
      .append(kPackWeightsCl)
      .append(tile.is_staged() ? kStagedCl : kStreamedCl);
  return product_program(problem, tile.lanes, form)
      .define("EPILOGUE", tile.calls_epilogue ? "__attribute__((noinline))" : "INLINE")
      .define("SLIDING", problem.sliding)
      .define("ROWS", tile.rows)
      .define("VECTORS", tile.vectors)
      .define("DEPTH", tile.depth)
      .define("ITEMS_DOWN", tile.items_down)
      .define("ITEMS_ACROSS", tile.items_across);
}

// Scratch holds the shares of a split reduction, and then the weights if they are not constant.
class ProductFunction final : public IFunction {
 public:
  ProductFunction(const Problem& problem, const Schedule& schedule, const Operand& weights,
                  const Device& device, const Program& program, Kernel multiply)
      : product_(problem.product),
        schedule_(schedule),
        tiling_(tiling_of(product_, schedule)),
        weights_(problem, tiling_.panel.value, weights, device, program),
        multiply_(std::move(multiply)) {
    if (tiling_.splits.value > 1) add_splits_.emplace(device, program, "add_splits");
  }

  std::size_t scratch_bytes(int /*threads*/) const override {
    return share_bytes() + weights_.scratch_bytes();
  }

  void run(const Invocation& call) override {
    const Buffer weights = weights_.prepare(call, call.scratch + share_bytes());
    const Buffer y = call.outputs[0];  // Also stands in for the operands that are absent.
    const auto launch = [&](Kernel& kernel, std::int64_t items, const auto&... more) {
      const std::int64_t group = std::min<std::int64_t>(schedule_.group, kernel.max_group());
      kernel.launch(call, Grid::linear(product_.matrices * items, group), call.inputs[0], weights,
                    product_.has_bias ? call.inputs[2] : y,
                    product_.has_residual ? call.inputs.back() : y, y,
                    add_splits_ ? call.scratch : y, product_, tiling_, more...);
    };
    launch(multiply_, tiling_.tiles_per_matrix() * schedule_.tile.items());
    if (add_splits_) {
      const std::int64_t vectors = ceil_div(product_.columns, schedule_.tile.lanes);
      launch(*add_splits_, product_.rows * vectors, Divisor(vectors), Divisor(product_.rows));
    }
  }

 private:
  std::int64_t share_bytes() const {
    if (!add_splits_) return 0;
    const std::int64_t rows =
        std::int64_t{product_.matrices} * tiling_.splits.value * product_.rows;
    return round_up(rows * tiling_.padded_columns * sizeof(float), 64);
  }

  Product product_;
  Schedule schedule_;
  Tiling tiling_;
  PackedWeights weights_;
  Kernel multiply_;
  std::optional<Kernel> add_splits_;
};

}  // namespace

Program product_program(const Problem& problem, int lanes, std::string_view form) {
  const DataType type = problem.weights.type;
  const std::string activation =
      formula_source(problem.activation, "activate", message("float{}", lanes));
  return Program{activation, kLanesCl, kColumnsCl, form}
      .define_storage("T", type)
      .define("WIDTH", lanes)
      .define("LOAD_LANES", message("load_{}", type))
      .define("STORE_LANES", message("store_{}", type))
      .define("WIDEN", conversion("from", type))
      .define("NARROW", conversion("to", type));
}

std::unique_ptr<IFunction> make_product(const Problem& problem, const Schedule& schedule,
                                        const Operand& weights, const Device& device) {
  const Program program = program_for(problem, schedule.tile);
  Kernel multiply(device, program, "multiply");
  if (multiply.max_group() < schedule.tile.items()) return nullptr;
  return std::make_unique<ProductFunction>(problem, schedule, weights, device, program,
                                           std::move(multiply));
}

}  // namespace weft::opencl::dense
