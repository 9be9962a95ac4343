// conv > max pool or depthwise > mean, where either of the last two may be absent.
#include <algorithm>

#include "graph/passes/launches/merger.hpp"

namespace weft {
namespace {

// `window` or `mean` may be null.
void try_sequel(Merger& merger, NodeRecord& conv, NodeRecord* window, NodeRecord* mean) {
  const ValueId pixels = (window != nullptr ? *window : conv).outputs[0];
  opencl::dense::Sequel sequel{.gives_pixels = mean == nullptr || merger.uses(pixels) > 1,
                               .gives_means = mean != nullptr};
  if (const Pool* pool = merger.as<Pool>(window)) sequel.window = *pool;
  if (merger.conv(window) != nullptr) sequel.window = merger.member(*window);
  auto fusion = opencl::dense::fuse_sequel(merger.member(conv), sequel, merger.device());
  if (!fusion) return;

  std::vector members{&conv};
  std::vector<ValueId> outputs;
  if (window != nullptr) members.push_back(window);
  if (sequel.gives_pixels) outputs.push_back(pixels);
  if (mean != nullptr && fusion->outputs.back().shape[2] == 1) {
    members.push_back(mean);
    outputs.push_back(mean->outputs[0]);
  } else if (mean != nullptr) {
    // The mean is left with one pixel for each patch.
    outputs.push_back(mean->inputs[0] = merger.network().add_value(fusion->outputs.back()));
  }
  merger.merge(members, conv, *std::move(fusion), {conv.inputs[0]}, outputs);
}

bool try_pooled_strips(Merger& merger, NodeRecord& conv, NodeRecord* window) {
  const Pool* pool = merger.as<Pool>(window);
  if (pool == nullptr) return false;
  auto fusion = fuse_pooled_strips(merger.member(conv), *pool, merger.device());
  if (!fusion) return false;
  merger.merge({&conv, window}, conv, *std::move(fusion), conv.inputs, window->outputs);
  return true;
}

NodeRecord* mean_after(const Merger& merger, ValueId id) {
  const auto is_mean = [&](const NodeRecord* record) { return merger.is_global_mean(record); };
  const auto found = std::ranges::find_if(merger.readers(id), is_mean);
  return found == merger.readers(id).end() ? nullptr : *found;
}

}  // namespace

NodeRecord* window_after(const Merger& merger, ValueId id) {
  NodeRecord* next = merger.sole_reader(id);
  const Conv* conv = merger.conv(next);
  const bool is_window = merger.as<Pool>(next) != nullptr || (conv != nullptr && conv->groups > 1);
  return is_window && next->inputs[0] == id ? next : nullptr;
}

void fuse_sequel(Merger& merger, NodeRecord& conv, const LaunchFusions& fusions) {
  if (merger.conv(&conv) == nullptr) return;
  NodeRecord* window = fusions.windows ? window_after(merger, conv.outputs[0]) : nullptr;
  if (try_pooled_strips(merger, conv, window)) return;
  const ValueId pixels = (window != nullptr ? *window : conv).outputs[0];
  const bool of_floats = merger.as<Conv>(&conv) != nullptr;
  NodeRecord* mean = fusions.means && of_floats ? mean_after(merger, pixels) : nullptr;
  if (window != nullptr || mean != nullptr) try_sequel(merger, conv, window, mean);
}

}  // namespace weft
