#include "kernels_cl/dense/tuning.hpp"

#include <utility>

#include "compute/message.hpp"
#include "kernels_cl/dense/coding.hpp"
#include "kernels_cl/runtime/records.hpp"

namespace weft::opencl::dense {
namespace {

// It leaves out the method and the output's strides, which change when a plan writes the output
// into a concatenation.
std::string key_of(const Layer& layer) {
  const Problem& problem = layer.problems.front();
  const Signature& signature = layer.signature;
  return message("{} by {} to {} {:d}{:d}{:d}{:d}", layer.name, signature.inputs[0].strides,
                 signature.outputs[0], problem.constant_weights, problem.may_use_halves,
                 problem.product.has_residual, problem.coding && problem.coding->is_symmetric());
}

std::string key_of(const Layer& layer, const Device& device) {
  return message("{}\n{}", key_of(layer), circumstances(device.info()));
}

}  // namespace

Form chosen_form(const Layer& layer, const Device& device) {
  if (const std::string id = records_of(device).find(key_of(layer, device)); !id.empty()) {
    for (Form& form : candidate_forms(layer, device.info())) {
      if (id_of(form) == id) return std::move(form);
    }
  }
  return default_form(layer.problems.front(), device.info());
}

bool keep_choice(const Layer& layer, const Form& form, const Device& device) {
  return records_of(device).keep(key_of(layer, device), id_of(form));
}

void LayerLog::add(const Layer& layer) {
  const std::scoped_lock lock(mutex_);
  if (seen_.insert(key_of(layer)).second) layers_.push_back(layer);
}

std::vector<Layer> LayerLog::take() {
  const std::scoped_lock lock(mutex_);
  seen_.clear();
  return std::exchange(layers_, {});
}

}  // namespace weft::opencl::dense
