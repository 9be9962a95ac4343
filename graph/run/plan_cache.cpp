#include "graph/run/plan_cache.hpp"

#include <algorithm>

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
  if (is_current(*network, request)) return;
  is_in_arena_ = false;
  const auto known = std::ranges::find_if(
      plans_, [&](const Executable& plan) { return plan.is_for(*network, request); });
  if (known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
  } else {
    plans_.remove_if([](const Executable& plan) { return plan.is_orphaned(); });
    plans_.emplace_front(model, network, request);
    while (plans_.size() > plans_worth_keeping(*network)) plans_.pop_back();
  }
  current().move_into(arena_);
  is_in_arena_ = true;
}

}  // namespace weft
