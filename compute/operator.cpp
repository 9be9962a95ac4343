#include <weft/operator.hpp>

#include "compute/message.hpp"

namespace weft {
namespace {

class PlainLoops final : public IFunction {
 public:
  PlainLoops(const Signature& signature, std::function<void(Views, Views)> compute)
      : compute_(std::move(compute)) {
    for (const TensorInfo& info : signature.inputs) inputs_.emplace_back(nullptr, info);
    for (const TensorInfo& info : signature.outputs) outputs_.emplace_back(nullptr, info);
  }

  void run(const Invocation& call) override {
    for (std::size_t i = 0; i < inputs_.size(); ++i) inputs_[i].data = call.inputs[i].as<void>();
    for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i].data = call.outputs[i].as<void>();
    compute_(inputs_, outputs_);
  }

 private:
  std::function<void(Views, Views)> compute_;
  std::vector<TensorView> inputs_;
  std::vector<TensorView> outputs_;
};

template <class Infos>
void require_same_layouts(const Infos& offered, const Infos& needed, std::string_view role) {
  for (std::size_t i = 0; i < offered.size(); ++i) {
    require(offered[i].same_layout(needed[i]), "{} {}, {}, has strides {}; the kernel needs {}",
            role, i, offered[i], offered[i].strides, needed[i].strides);
  }
}

}  // namespace

std::unique_ptr<IFunction> Selection::make_exactly(const Signature& offered) const {
  if (!*this) throw Error(refusal);
  require_same_layouts(offered.inputs, signature.inputs, "input");
  require_same_layouts(offered.outputs, signature.outputs, "output");
  return make(signature);
}

void check_outputs(const Signature& signature, std::span<const TensorInfo> inferred) {
  require(signature.outputs.size() == inferred.size(), "got {} outputs; expected {}",
          signature.outputs.size(), inferred.size());
  for (std::size_t i = 0; i < inferred.size(); ++i) {
    const TensorInfo& given = signature.outputs[i];
    require(given.type == inferred[i].type && given.shape == inferred[i].shape,
            "output {} is {}; expected {}", i, given, inferred[i]);
    require(given.quantization == inferred[i].quantization,
            "output {} has scale {} and zero point {}; expected {} and {}", i,
            given.quantization.scale(), given.quantization.zero_point(),
            inferred[i].quantization.scale(), inferred[i].quantization.zero_point());
  }
}

Selection select_plain_loops(Signature signature, std::function<void(Views, Views)> compute) {
  return {.kernel = "plain loops",
          .signature = std::move(signature),
          .make = [compute = std::move(compute)](const Signature& accepted) {
            return std::make_unique<PlainLoops>(accepted, compute);
          }};
}

}  // namespace weft
