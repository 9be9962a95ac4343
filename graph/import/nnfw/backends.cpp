#include "graph/import/nnfw/backends.hpp"

#include <algorithm>

#include "compute/message.hpp"
#include "graph/import/nnfw/onnx_names.hpp"

namespace weft::nnfw {

TargetHint target_of(const std::string& backend) {
  if (backend == "acl_cl") return TargetHint::OPENCL;
  require(backend == "cpu" || backend == "acl_neon",
          "the backend is \"{}\"; expected cpu, acl_neon or acl_cl", backend);
  return TargetHint::CPU;
}

TargetHint first_available(const std::string& backends) {
  for (std::size_t at = 0, end = 0; at < backends.size(); at = end + 1) {
    end = std::min(backends.find(';', at), backends.size());
    const std::string backend = backends.substr(at, end - at);
    if (backend == "cpu" || backend == "acl_neon") return TargetHint::CPU;
    if (backend == "acl_cl" && !opencl::list_devices().empty()) return TargetHint::OPENCL;
  }
  fail(
      "none of the backends \"{}\" is available; there are cpu, acl_neon and, with an OpenCL "
      "device, acl_cl",
      backends);
}

std::vector<std::string> names_in(const ImportedModel& model, const std::string& type) {
  if (model.is_channels_last()) return {type};
  std::vector<std::string> names;
  for (const Counterpart& pair : kCounterparts) {
    if (pair.tflite == type) names.emplace_back(pair.onnx);
  }
  require(!names.empty(), "the model is an ONNX file, and {} has no counterpart there", type);
  return names;
}

void place_operators(Graph& graph, const ImportedModel& model,
                     const std::map<std::string, std::string>& backends) {
  std::map<std::string, std::string> placed_as;
  for (const auto& [type, backend] : backends) {
    const TargetHint target = target_of(backend);
    for (const std::string& name : names_in(model, type)) {
      if (!graph.has_operator(name)) continue;
      const std::string& first = placed_as.emplace(name, type).first->second;
      require(target_of(backends.at(first)) == target,
              "{} and {} have different backends, but both are ONNX's {}", first, type, name);
      graph.place_operator(name, target);
    }
  }
}

}  // namespace weft::nnfw
