// How kernels walk the tensors of an element-wise operator.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <weft/operator.hpp>

namespace weft {

// The fewest nested loops that visit the output in memory order; one at least.
struct BroadcastLoops {
  Shape extents;                 // Outermost first.
  std::vector<Strides> strides;  // For each input, then for the output; zero where one repeats.
};

BroadcastLoops broadcast_loops(std::span<const TensorInfo> inputs, const TensorInfo& output);

// Changes the strides of large tensors that lie across the others, because a transposing copy is
// faster than walking them element by element.
void agree_on_layout(Signature& signature);

// Why kernels that compute in float32 cannot take these tensors; empty if they can.
std::string float_lanes_refusal(const Signature& signature);

}  // namespace weft
