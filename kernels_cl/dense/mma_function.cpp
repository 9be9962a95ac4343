#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/function.hpp"
#include "kernels_cl/dense/handle.hpp"
#include "kernels_cl/dense/mma_arguments.hpp"
#include "kernels_cl/dense/programs.hpp"
#include "kernels_cl/dense/strips.hpp"
#include "kernels_cl/dense/weights.hpp"
#include "kernels_cl/runtime/slots.hpp"

namespace weft::opencl::dense {
namespace {

class MmaFunction final : public IFunction {
 public:
  MmaFunction(const Problem& problem, const MmaSchedule& schedule, const Constant& weights,
              const Device& device, Kernel multiply)
      : is_general_(is_general({&problem, 1}, schedule)),
        type_(problem.type),
        bias_type_(problem.bias_type),
        result_type_(problem.result_type),
        operands_(problem, weights, schedule.tile, split_depth(problem, schedule), device),
        grid_{{operands_.tiles * schedule.tile.items(), operands_.product.splits,
               problem.product.matrices},
              {schedule.tile.items(), 1, 1}},
        coding_(problem, device, column_sums(problem, weights)),
        multiply_(std::move(multiply)) {
    if (schedule.tile.feed == Feed::STRIPS) strips_ = strips_of(problem);
  }

  void run(const Invocation& call) override {
    MmaProduct& product = operands_.product;
    const Handle x = open(call.inputs[0], type_, product.x);
    const Handle bias =
        open(product.has_bias ? call.inputs[2] : Buffer{}, bias_type_, product.bias);
    const Handle residual =
        open(product.has_residual ? call.inputs.back() : Buffer{}, type_, product.residual);
    const Handle y = open(call.outputs[0], result_type_, product.y);
    const Handle slots{lend_slots(call, operands_.slots)};
    const auto launch = [&](const auto&... more) {
      coding_.launch(multiply_, call, grid_, product, x, operands_.weights_handle(), bias, y,
                     residual, more...);
    };
    if (strips_) return launch(slots, *strips_);
    is_general_ ? launch(slots) : launch();
  }

 private:
  bool is_general_;
  DataType type_;
  DataType bias_type_;
  DataType result_type_;
  MmaOperands operands_;
  std::optional<Strips> strips_;
  Grid grid_;
  DeviceCoding coding_;
  Kernel multiply_;
};

}  // namespace

std::unique_ptr<IFunction> make_product(const Problem& problem, const MmaSchedule& schedule,
                                        const Operand& weights, const Device& device) {
  Kernel multiply(device, program_for({&problem, 1}, schedule, device.info()), "multiply");
  if (multiply.max_group() < schedule.tile.items()) return nullptr;
  return std::make_unique<MmaFunction>(problem, schedule, *weights.constant, device,
                                       std::move(multiply));
}

}  // namespace weft::opencl::dense
