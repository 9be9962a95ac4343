// Networks and plans at rest. A model and its sessions keep several, which they read seldom and
// only as a whole, so those lie as a string of bytes, in about a seventh of the memory.
#pragma once

#include <deque>

#include <weft/plan.hpp>

#include "graph/network.hpp"

namespace weft {

struct Stowage {
  // In small pieces, which fit the gaps that building a graph leaves in the heap.
  std::deque<std::uint8_t> bytes;
  // What has no bytes to stand for it, in the order of mention.
  std::vector<std::shared_ptr<const INode>> nodes;
  std::vector<std::shared_ptr<const Constant>> constants;
  std::vector<Quantization> quantizations;
};

// Moves the nodes, and the values that are no port's, into `stowed`. Values that nothing names are
// dropped, and the others renumbered.
void stow(Network& network);
// A working copy of a network that has been stowed.
Network unstowed(const Network& network);

std::shared_ptr<const Stowage> stow_steps(LargeVector<PlanStep> steps);
std::vector<PlanStep> unstowed_steps(const Stowage& stowage);

}  // namespace weft
