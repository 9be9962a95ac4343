// One pass of an element-wise chain over whole tensors, in blocks.
#pragma once

#include <vector>

#include <weft/cpu_target.hpp>

#include "compute/elementwise/broadcast.hpp"
#include "kernels_neon/elementwise/block_formula.hpp"
#include "kernels_neon/elementwise/staging_kernels.hpp"

namespace weft::cpu {

// The two innermost loops are a block's rows and columns. The formula works on float32 rows where
// they lie; any other tensor passes through a buffer on the stack.
class ChainPass {
 public:
  // The output is not empty.
  ChainPass(const Elementwise& chain, std::span<const TensorInfo> inputs, const TensorInfo& output,
            const Device& device);

  // `tensors` holds the inputs' addresses, then the output's.
  void run(const Invocation& call, std::byte* const* tensors) const;

 private:
  struct Port {
    std::int64_t row_stride;
    std::int64_t column_stride;
    bool uniform;  // One value per row.
    bool tiled;    // One short row, staged many times over so that a block is one long run.
    int buffer;    // Negative if the tensor is used where it lies.
    Staging staging;
    Strides block_step;  // In bytes, along each axis of the grid.
    bool fetches = false;
  };
  class Walk;

  static std::vector<Port> ports_for(const BroadcastLoops& loops,
                                     std::span<const TensorInfo> inputs, const TensorInfo& output,
                                     Isa isa);
  static std::vector<bool> uniform_ports(const std::vector<Port>& ports);

  BroadcastLoops loops_;
  std::vector<Port> ports_;
  BlockFormula formula_;
  std::int64_t capacity_;
  std::int64_t block_rows_;
  std::int64_t block_columns_;
  Shape grid_;                            // The loops, with rows and columns counted in blocks.
  void (*finish_streaming_)() = nullptr;  // Null unless the output is streamed.
};

}  // namespace weft::cpu
