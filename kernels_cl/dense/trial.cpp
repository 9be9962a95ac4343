#include "kernels_cl/dense/trial.hpp"

#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/rig.hpp"
#include "kernels_cl/runtime/records.hpp"

namespace weft::opencl::dense {
namespace {

// With padding, ragged tiles and several stages. Many networks have a layer with the same program.
const Conv kConv{.padding = {1, 1}};

// The reference, on the device's buffers. It saves building a second program.
class OnHost final : public IFunction {
 public:
  explicit OnHost(Signature signature) : signature_(std::move(signature)) {}

  void run(const Invocation& call) override {
    const Tensor x(signature_.inputs[0]);
    const Tensor bias(signature_.inputs[2]);
    const Tensor y(signature_.outputs[0]);
    call.queue->read(call.inputs[0], x.data, x.info.bytes());
    call.queue->read(call.inputs[2], bias.data, bias.info.bytes());
    call.queue->finish();
    const Tensor weights = signature_.inputs[1].constant->load();
    reference(kConv, std::array<TensorView, 3>{x, weights, bias}, std::array<TensorView, 1>{y});
    call.queue->write(call.outputs[0], y.data, y.info.bytes());
    call.queue->finish();
  }

 private:
  Signature signature_;
};

Signature signature_like(const Problem& like) {
  const DataType weight_type = like.coding ? DataType::I8 : like.type;
  Operand weights(std::make_shared<const Constant>(seeded({weight_type, {24, 16, 3, 3}}, 9)));
  weights.packed = true;
  const TensorInfo y = TensorInfo(like.type, {1, 24, 3, 5}).channels_last();
  const TensorInfo bias(like.coding ? DataType::I32 : DataType::F32, {24});
  return {{TensorInfo(like.type, {1, 16, 3, 5}).channels_last(), weights, bias},
          {y},
          ConvolutionMethod::GEMM,
          like.may_use_halves ? Precision::F16 : Precision::F32};
}

// Spreads the results over the codes, with few at their ends.
Coding coding_for(DataType type) {
  constexpr StepRounding kAnyCode{0, -128, 127};
  return {.rules = {.x_zero_point = type == DataType::U8 ? 121 : -7,
                    .product = kAnyCode,
                    .weight_flip = kSignFlip},
          .factors = {0.0007F}};
}

bool gives_the_right_answer(const Problem& like, const DeviceInfo& info, const Device& device) {
  const Signature signature = signature_like(like);
  Problem problem = problem_of(kConv, signature);
  if (like.coding) problem.coding = std::make_shared<const Coding>(coding_for(like.type));
  DeviceInfo simplest = plain(info);
  simplest.has_local_memory = false;
  try {
    const auto tried = make_product(default_form(problem, info), signature.inputs[1], device);
    if (!tried) return false;
    const auto standard =
        like.coding ? make_product(default_form(problem, simplest), signature.inputs[1], device)
                    : std::make_unique<OnHost>(signature);
    return Rig(signature, device, *standard).is_right(*tried);
  } catch (const Error& error) {
    pass_on_fault(error);
    return false;
  }
}

}  // namespace

bool passes_trial(const Form& form, const Device& device) {
  const Problem& problem = *form.problem;
  const bool on_matrix_units = std::holds_alternative<MmaSchedule>(form.schedule);
  if (!on_matrix_units && problem.step == Step::PLAIN) return true;
  DeviceInfo info = device.info();
  if (!on_matrix_units) info.matrix_units = MatrixUnits::NONE;
  return records_of(device).passes(message("trial of {}\n{}", problem.type, circumstances(info)),
                                   [&] { return gives_the_right_answer(problem, info, device); });
}

}  // namespace weft::opencl::dense
