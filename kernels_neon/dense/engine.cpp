#include "kernels_neon/dense/engine.hpp"

#include <utility>

#include "compute/dense/epilogue.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dense/dense_function.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// An `Epilogue` as the engines take it.
class FloatEnding {
 public:
  using Element = float;

  FloatEnding(const FusedEpilogue& epilogue, const Signature& signature, const Device& device)
      : has_bias_(has_bias(epilogue, signature.inputs.size())),
        has_residual_(epilogue.residual),
        inputs_(signature.inputs.size()),
        bounds_(as_clamp(epilogue.activation).value_or(*as_clamp({}))),
        fusion_(epilogue.fusion) {
    if (fusion_ == ConvFusion::SHUFFLED || fusion_ == ConvFusion::AVERAGED) {
      const auto table = kernels<SequelKernels>(device.isa);
      sequel_ = {.kernel = fusion_ == ConvFusion::SHUFFLED ? table.take_in_turn : table.average,
                 .channels = signature.outputs[0].shape[1],
                 .partner_stride = epilogue.partner_stride};
    }
    if (!as_clamp(epilogue.activation)) activation_.emplace(epilogue.activation, device.isa);
  }

  Destination destination(const Invocation& call) const {
    return {.data = call.outputs[0].as<float>(),
            .stride = 0,
            .bias = has_bias_ ? call.inputs[2].as<float>() : nullptr,
            .residual = has_residual_ ? call.inputs[inputs_ - 1].as<float>() : nullptr,
            .low = bounds_.low,
            .high = bounds_.high};
  }

  const Activation* activation() const { return activation_ ? &*activation_ : nullptr; }

  void add_fusion(const Invocation& call, DenseTensors& tensors) const {
    if (fusion_ == ConvFusion::GATED) tensors.gates = call.inputs[inputs_].as<float>();
    if (sequel_.kernel == nullptr) return;
    tensors.sequel = sequel_;
    tensors.sequel.results = tensors.output.data;
    tensors.sequel.to = call.outputs[1].as<float>();
    if (fusion_ == ConvFusion::SHUFFLED) tensors.sequel.partner = call.inputs[inputs_].as<float>();
  }

 private:
  bool has_bias_;
  bool has_residual_;
  std::size_t inputs_;
  Bounds bounds_;
  ConvFusion fusion_;
  Sequel sequel_;
  std::optional<Activation> activation_;
};

}  // namespace

Selection select_engine(std::string kernel, Signature signature, const FusedEpilogue& epilogue,
                        double operations, const Device& device,
                        const EngineMaker<float>& make_engine) {
  return select_dense_function<FloatEnding>(std::move(kernel), std::move(signature), epilogue,
                                            operations, device, make_engine);
}

std::string dense_refusal(const Signature& signature) {
  const DataType type = signature.inputs[0].type;
  if (type == DataType::F32) return {};
  return message("the input is {}; the CPU's dense kernels take f32, f16 or bf16", type);
}

std::optional<std::int64_t> flat_stride(const TensorInfo& tensor, const Dims& axes) {
  std::int64_t stride = 1;
  std::int64_t span = 1;
  for (int position = axes.rank() - 1; position >= 0; --position) {
    const std::int64_t axis = axes[position];
    if (tensor.shape[axis] <= 1) continue;
    if (span == 1) stride = tensor.strides[axis];
    if (tensor.strides[axis] != stride * span) return std::nullopt;
    span *= tensor.shape[axis];
  }
  return stride;
}

}  // namespace weft::cpu
