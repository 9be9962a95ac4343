// A placed network as a list of functions over blocks of memory.
#pragma once

#include <memory>
#include <vector>

#include <weft/opencl_target.hpp>
#include <weft/plan.hpp>

#include "compute/large_vector.hpp"
#include "graph/plan/shared_memory.hpp"

namespace weft {

struct Network;

enum class Space : std::uint8_t { HOST, DEVICE };

inline Space space_of(TargetHint target) {
  return target == TargetHint::OPENCL ? Space::DEVICE : Space::HOST;
}

inline TargetHint target_in(Space space) {
  return space == Space::DEVICE ? TargetHint::OPENCL : TargetHint::CPU;
}

struct Block {
  enum class Kind : std::uint8_t {
    ARENA,     // Lives from its first step to its last, at a place that `plan_memory` finds.
    CALLER,    // An input or an output, whose address each run brings.
    CONSTANT,  // At `address`, which `keep_alive` holds.
    SHARED,    // In `shared`, which both spaces see.
  };

  Kind kind;
  Space space;
  std::size_t bytes = 0;
  Buffer address = {};  // For an arena block only the offset is set, within chunk `chunk`.
  int chunk = 0;
  std::shared_ptr<const void> keep_alive = {};
  std::shared_ptr<SharedMemory> shared = {};
};

// A tensor's first element.
struct Location {
  static constexpr int kNowhere = -1;

  int block = kNowhere;
  Space space = Space::HOST;
  std::ptrdiff_t offset = 0;

  bool operator==(const Location&) const = default;
};

struct Step {
  enum class Kind : std::uint8_t { HOST, DEVICE, TO_DEVICE, TO_HOST };

  Kind kind;
  std::unique_ptr<IFunction> function;
  std::vector<Location> inputs;
  std::vector<Location> outputs;
  Location scratch;
  int row;  // In `Schedule::rows`.
};

struct Schedule {
  LargeVector<Block> blocks;  // The first are the inputs', then come any of the caller's outputs.
  LargeVector<Step> steps;
  std::vector<TensorInfo> outputs;  // With the strides that they are delivered in.
  std::vector<std::shared_ptr<const Constant>> layer_constants;  // Kept for other plans to share.
  // If the plan is split, the network that is left, and where `outputs` lie for it to read.
  std::shared_ptr<const Network> rest;
  std::vector<Location> handed_over;
  LargeVector<PlanStep> rows;
  Plan plan;  // But for its steps, which are the `rows`.
};

}  // namespace weft
