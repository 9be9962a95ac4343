#include "graph/run/plan_cache.hpp"

#include <algorithm>

#include "compute/threads/float_mode.hpp"

namespace weft {
namespace {

// Many counts, such as one for each class of a detector, seldom come together again.
std::size_t plans_worth_keeping(const Network& network) {
  constexpr std::size_t kMaxPlans = 8;
  constexpr std::ptrdiff_t kManyCounts = 16;
  const auto counts = std::ranges::count(network.inputs, true, &InputRecord::shapes_the_plan);
  return counts > kManyCounts ? 1 : kMaxPlans;
}

}  // namespace

void PlanCache::select(const ModelState& model, const std::shared_ptr<const Network>& network,
                       const Request& request) {
  const DefaultFloatMode mode;
  if (is_current(*network, request)) return;
  is_in_arena_ = false;
  const auto known = std::ranges::find_if(
      plans_, [&](const Executable& plan) { return plan.is_for(*network, request); });
  if (known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
  } else {
    // Old plans make room first, but their weights wait for the new one, and a session keeps a
    // plan to show.
    std::vector<SharedConstant> weights;
    std::size_t kept = 0;
    const std::size_t least_kept = network.get() == &model.network ? 1 : 0;
    const std::size_t most_kept = std::max(plans_worth_keeping(*network) - 1, least_kept);
    plans_.remove_if([&](const Executable& plan) {
      if (!plan.is_orphaned() && kept++ < most_kept) return false;
      weights.insert(weights.end(), plan.layer_constants().begin(), plan.layer_constants().end());
      return true;
    });
    try {
      plans_.emplace_front(model, network, request);
    } catch (...) {
      // Or what it packed would count against the limit of every later plan.
      model.for_each_constant([](const Constant& constant) { constant.drop_unused_forms(); });
      throw;
    }
  }
  current().move_into(arena_);
  is_in_arena_ = true;
}

}  // namespace weft
