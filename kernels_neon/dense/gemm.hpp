#pragma once

#include <vector>

#include "kernels_neon/dense/engine.hpp"
#include "kernels_neon/dense/gemm_kernels.hpp"
#include "kernels_neon/dense/panels.hpp"

namespace weft::cpu {

// A block of rows of the left factor, and what goes with them.
struct LoadedRows {
  std::int64_t count;
  std::int64_t matrix;  // Which of the weight matrices they meet.
  Destination to;
  Range steps = {0, INT64_MAX};  // Along the depth; outside them, all these rows are zero.
};

// Tells the matrix product where its rows and its weights lie.
class ILoader {
 public:
  virtual ~ILoader() = default;

  struct Layout {
    std::int64_t matrices;  // Of weights.
    WeightMatrix weights;   // The shape of each; `data` is unused.
    std::vector<Segment> segments;
    std::int64_t blocks;
    std::int64_t block_rows;  // At most.
    std::int64_t staging_floats = 0;

    // How the weights are read, for the name of their packed form.
    std::string format() const {
      return message("{} matrices, {} taps, depth stride {}", matrices, weights.taps,
                     weights.depth_stride);
    }
  };
  virtual Layout layout() const = 0;

  // Where weight matrix `matrix` starts, before packing.
  virtual std::int64_t weight_offset(std::int64_t matrix) const = 0;

  virtual std::optional<Reach> reach(std::int64_t /*block*/) const { return std::nullopt; }

  // Points `rows` at the rows of `block`: in the input, or at a copy that it makes in `staging`.
  virtual LoadedRows load(std::int64_t block, const DenseTensors& tensors, const float** rows,
                          float* staging) const = 0;
};

// How many rows of this depth a block should have at most.
std::int64_t block_row_limit(std::int64_t depth);

// Only constant weights may be `paired`.
std::unique_ptr<const IEngine> make_gemm_engine(std::unique_ptr<const ILoader> loader, bool paired,
                                                const Device& device);

}  // namespace weft::cpu
