// Depth-to-space, batch-to-space and their inverses all relate an image to a stack of its blocks.
#pragma once

#include <weft/operator.hpp>

#include "compute/copy/lines.hpp"

namespace weft {

// The stack is smaller than the image by `block` along each spatial axis, and longer by the
// block's size along `stack_axis`.
struct Blocks {
  int stack_axis;
  bool stacked_outside;  // Whether the place in the block varies slowest along `stack_axis`.
  int first_axis;        // The first spatial axis; the lists below have a value for each.
  Dims block;
  Dims before;  // What the stack covers beyond the image.
  Dims after;
};

enum class Toward : std::uint8_t { IMAGE, STACK };

TensorInfo infer_blocks(const Blocks& blocks, Toward direction, const TensorInfo& input);
void move_blocks(const Blocks& blocks, Toward direction, const TensorView& input,
                 const TensorView& output);
CopyPlan lower_blocks(const Blocks& blocks, Toward direction, const TensorInfo& input,
                      const TensorInfo& output);

}  // namespace weft
