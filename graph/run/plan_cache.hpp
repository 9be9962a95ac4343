#pragma once

#include <list>

#include "graph/run/executable.hpp"

namespace weft {

// The recent plans for one part of a model, and the arena in which they take turns. A model has one
// part, and one more behind each split.
class PlanCache {
 public:
  // Makes the plan of `network` for `request` the current one. If that throws, none is.
  void select(const ModelState& model, const std::shared_ptr<const Network>& network,
              const Request& request);
  // Whether that would change nothing.
  bool is_current(const Network& network, const Request& request) const {
    return is_in_arena_ && plans_.front().is_for(network, request);
  }

  Executable& current() { return plans_.front(); }

 private:
  Arena arena_;
  std::list<Executable> plans_;  // The most recently used first.
  bool is_in_arena_ = false;     // Whether the first has its addresses.
};

}  // namespace weft
