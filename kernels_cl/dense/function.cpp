#include "kernels_cl/dense/function.hpp"

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/items.hpp"

namespace weft::opencl::dense {
namespace {

// Scratch holds the shares of a split reduction, and then the weights if they are not constant.
class ProductFunction final : public IFunction {
 public:
  ProductFunction(const Problem& problem, const Schedule& schedule, const Operand& weights,
                  const Device& device, const Program& program, Kernel multiply)
      : product_(problem.product),
        schedule_(schedule),
        tiling_(tiling_of(product_, schedule)),
        weights_(problem, tiling_.panel.value, weights, device, program),
        coding_(problem, device,
                problem.step == Step::BYTE_DOT ? column_sums(problem, *weights.constant)
                                               : std::vector<std::uint32_t>{}),
        multiply_(std::move(multiply)) {
    if (tiling_.splits.value > 1) add_splits_.emplace(device, program, "add_splits");
  }

  std::size_t scratch_bytes(int /*threads*/) const override {
    return share_bytes() + weights_.scratch_bytes();
  }

  void run(const Invocation& call) override {
    const Buffer weights = weights_.prepare(call, call.scratch + share_bytes(), coding_);
    const Buffer y = call.outputs[0];  // Also stands in for the operands that are absent.
    const auto launch = [&](Kernel& kernel, std::int64_t items, const auto&... more) {
      coding_.launch(kernel, call, item_each(kernel, product_.matrices * items, schedule_.group),
                     call.inputs[0], weights, product_.has_bias ? call.inputs[2] : y,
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
  DeviceCoding coding_;
  Kernel multiply_;
  std::optional<Kernel> add_splits_;
};

}  // namespace

std::unique_ptr<IFunction> make_product(const Problem& problem, const Schedule& schedule,
                                        const Operand& weights, const Device& device) {
  const Program program = program_for(problem, schedule.tile, device.info());
  Kernel multiply(device, program, "multiply");
  if (multiply.max_group() < schedule.tile.items()) return nullptr;
  return std::make_unique<ProductFunction>(problem, schedule, weights, device, program,
                                           std::move(multiply));
}

}  // namespace weft::opencl::dense
