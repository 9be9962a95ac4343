// Work on small operands, such as the sigmoid of a per-channel gate, is done once in a stage of its
// own instead of again for every element that it is broadcast to.
#pragma once

#include <vector>

#include <weft/operators/elementwise.hpp>

namespace weft::cpu {

struct Stage {
  Elementwise chain;
  std::vector<int>
      sources;  // Its inputs, among the operator's inputs and then the stages' results.
  TensorInfo result;
};

// The last stage gives the operator's output; the others give dense float32.
std::vector<Stage> split_into_stages(const Elementwise& chain, const Signature& signature);

}  // namespace weft::cpu
