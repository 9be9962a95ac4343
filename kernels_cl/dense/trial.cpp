#include "kernels_cl/dense/trial.hpp"

#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/dense/rig.hpp"
#include "kernels_cl/runtime/records.hpp"

namespace weft::opencl::dense {
namespace {

// With padding, ragged tiles and several stages. Many networks have a layer with the same program.
Conv trial_conv() { return {.padding = {1, 1}}; }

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
    reference(trial_conv(), std::array<TensorView, 3>{x, weights, bias},
              std::array<TensorView, 1>{y});
    call.queue->write(call.outputs[0], y.data, y.info.bytes());
    call.queue->finish();
  }

 private:
  Signature signature_;
};

Signature signature_like(const Problem& like, std::int64_t channels) {
  const DataType weight_type = like.coding ? DataType::I8 : like.type;
  Operand weights(std::make_shared<const Constant>(seeded({weight_type, {24, channels, 3, 3}}, 9)));
  weights.packed = true;
  const TensorInfo y = TensorInfo(like.type, {1, 24, 3, 5}).channels_last();
  const TensorInfo bias(like.coding ? DataType::I32 : DataType::F32, {24});
  return {{TensorInfo(like.type, {1, channels, 3, 5}).channels_last(), weights, bias},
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

// With the default form for `info`, or else with `tile`.
bool gives_the_right_answer(const Problem& like, const DeviceInfo& info, const MmaTile* tile,
                            const Device& device) {
  const Signature signature = signature_like(like, tile && tile->feed == Feed::STRIPS ? 64 : 16);
  Problem problem = problem_of(trial_conv(), signature);
  if (like.coding) problem.coding = std::make_shared<const Coding>(coding_for(like.type));
  DeviceInfo simplest = plain(info);
  simplest.has_local_memory = false;
  try {
    Form form = default_form(problem, info);
    if (tile != nullptr) form.schedule = MmaSchedule{*tile};
    const auto tried = make_product(form, signature.inputs[1], device);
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

bool passes(const Problem& like, const DeviceInfo& info, const MmaTile* tile,
            const Device& device) {
  return records_of(device).passes(
      message("trial of {} {}\n{}", like.type, tile ? static_cast<int>(tile->feed) : 0,
              circumstances(info)),
      [&] { return gives_the_right_answer(like, info, tile, device); });
}

}  // namespace

bool passes_trial(const Form& form, const Device& device) {
  if (const auto* schedule = std::get_if<MmaSchedule>(&form.schedule)) {
    return passes_trial(*form.problem, schedule->tile, device);
  }
  if (form.problem->step == Step::PLAIN) return true;
  DeviceInfo info = device.info();
  info.matrix_units = MatrixUnits::NONE;
  return passes(*form.problem, info, nullptr, device);
}

bool passes_trial(const Problem& problem, const MmaTile& tile, const Device& device) {
  return passes(problem, device.info(), tile.is_warpgroup() ? &tile : nullptr, device);
}

}  // namespace weft::opencl::dense
