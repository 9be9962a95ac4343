// Operators on OpenCL devices of any description, for `KernelTest`.
#pragma once

#include "compute/elements.hpp"
#include "kernels_cl/dense/trial.hpp"
#include "kernels_cl/dense/tuning.hpp"
#include "kernels_cl/runtime/logging_device.hpp"
#include "kernels_cl/runtime/records.hpp"
#include "tests/support/kernel_test.hpp"

namespace weft::test {

// An operator that selects its kernel on `device`, whichever pose the test runs it on.
struct Posed {
  AnyOperator op;
  std::vector<TensorInfo> outputs;
  std::shared_ptr<const opencl::Device> device;
  Precision precision = Precision::F32;
  std::optional<opencl::dense::MmaSchedule> schedule = {};  // In place of the chosen form.
};

// A named pose, with a change.
inline std::shared_ptr<const opencl::Device> pose_with(
    const std::string& name, const std::function<void(opencl::DeviceInfo&)>& change) {
  opencl::DeviceInfo info = opencl_device(name)->info();
  change(info);
  return opencl_device()->posing_as(info);
}

// Whether it has them, or runs their twin.
inline bool runs_warpgroups(const opencl::Device& device) {
  return device.info().matrix_units != opencl::MatrixUnits::PTX || device.info().has_warpgroups;
}

// Makes the operator's function, and gives the layer that this is for the device.
inline opencl::dense::Layer layer_of(const Posed& op, Signature signature) {
  const auto log = std::make_shared<opencl::dense::LayerLog>();
  const auto device = opencl::with_log(*op.device, log);
  signature.precision = op.precision;
  const Selection selection = op.op.select(signature, *device);
  selection.make(selection.signature);
  return log->take().at(0);
}

// Whether the kernel that `select` names is the one that runs. After a failed trial another does,
// whose answers are right too.
inline bool passes_trial(const Posed& op, const Signature& signature) {
  return passes_trial(chosen_form(layer_of(op, signature), *op.device), *op.device);
}

// Has the layer run as the candidate called `name`, as if the tuner had chosen it.
inline void choose(const std::string& name, const Posed& op, const Signature& signature) {
  const opencl::dense::Layer layer = layer_of(op, signature);
  for (const opencl::dense::Form& form : candidate_forms(layer, op.device->info())) {
    if (name_of(form) == name) keep_choice(layer, form, *op.device);
  }
}

}  // namespace weft::test

namespace weft {

template <>
inline Description describe(const test::Posed& op) {
  return op.op.describe();
}

template <>
inline std::vector<TensorInfo> infer(const test::Posed& op, Operands /*inputs*/) {
  return op.outputs;
}

template <>
inline void reference(const test::Posed& op, Views inputs, Views outputs) {
  std::vector<Tensor> tensors;
  for (const TensorView& input : inputs) tensors.emplace_back(input, nullptr);
  copy_elements(op.op.reference(tensors)[0], outputs[0]);
}

template <>
inline Selection cpu::select(const test::Posed& op, Signature signature, const Device& device) {
  signature.precision = op.precision;
  return op.op.select(signature, device);
}

template <>
inline Selection opencl::select(const test::Posed& op, Signature signature,
                                const Device& /*device*/) {
  signature.precision = op.precision;
  Selection selection = op.op.select(signature, *op.device);
  if (!op.schedule) return selection;
  const dense::Layer layer =
      layer_of(test::Posed{op.op, {}, test::opencl_device("opencl_mobile")}, signature);
  const dense::Form form{std::make_shared<dense::Problem>(layer.problems.front()), *op.schedule};
  selection.kernel = name_of(form);
  selection.make = [form, device = op.device](const Signature& accepted) {
    return make_product(form, accepted.inputs[1], *device);
  };
  return selection;
}

}  // namespace weft
