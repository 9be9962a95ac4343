// What selecting a kernel and the tuner share.
#pragma once

#include <mutex>
#include <set>

#include "kernels_cl/dense/form.hpp"

namespace weft::opencl::dense {

// The form that the tuner kept for the layer, if that is one of its candidates; else the default.
Form chosen_form(const Layer& layer, const Device& device);

// Gives whether later processes will find it too.
bool keep_choice(const Layer& layer, const Form& form, const Device& device);

// Layers in the order of adding, but only one of those that share a record.
class LayerLog {
 public:
  void add(const Layer& layer);
  std::vector<Layer> take();

 private:
  std::mutex mutex_;
  std::set<std::string> seen_;
  std::vector<Layer> layers_;
};

}  // namespace weft::opencl::dense
