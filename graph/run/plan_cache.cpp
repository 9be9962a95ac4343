#include "graph/run/plan_cache.hpp"

#include <algorithm>

namespace weft {

void PlanCache::select(const ModelState& model, const std::shared_ptr<const Network>& network,
                       const Request& request) {
  constexpr std::size_t kMaxPlans = 8;
  if (is_current(*network, request)) return;
  is_in_arena_ = false;
  const auto known = std::ranges::find_if(
      plans_, [&](const Executable& plan) { return plan.is_for(*network, request); });
  if (known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
  } else {
    plans_.emplace_front(model, network, request);
    if (plans_.size() > kMaxPlans) plans_.pop_back();
  }
  current().move_into(arena_);
  is_in_arena_ = true;
}

}  // namespace weft
