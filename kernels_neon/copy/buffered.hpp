// A transpose visits many lines at once on each side. Where those lie a multiple of a page apart,
// as the planes of many images do, they compete for the same few ways of the caches. Such a side is
// read or written in long runs instead, and the transpose works on a buffer, a block at a time.
#pragma once

#include "kernels_neon/copy/steps.hpp"

namespace weft::cpu {

// What is done for one block.
struct BufferedSteps {
  std::vector<Step> fill;   // From the source to the buffer.
  std::vector<Step> drain;  // From there to the output.

  // For each of the block's rows and layers.
  void run(const Block& block) const;
};

// For a simplified move that is a transpose, in squares whose rows have `square_bytes`. Nothing if
// neither side needs a buffer.
std::optional<Form> buffered_form(const Move& move, std::int64_t square_bytes,
                                  const CopyKernels& kernels);

}  // namespace weft::cpu
