#pragma once

#include <vector>

#include "kernels_neon/dense/engine.hpp"
#include "kernels_neon/dense/factors.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dense/passes.hpp"

namespace weft::cpu {

// A block of rows of the left factor, and what goes with them.
template <class T>
struct LoadedRowsOf {
  std::int64_t count;
  std::int64_t matrix;  // Which of the weight matrices they meet.
  DestinationOf<T> to;
  Range steps = {0, INT64_MAX};  // Along the depth; outside them, all these rows are zero.
  bool widened = false;          // They were too large to be split.
  // For a paired product, which balances the rows when it first needs them.
  const float* factors = nullptr;  // One per step.
  bool may_pair = true;
  bool balanced = false;
};
using LoadedRows = LoadedRowsOf<float>;

// Tells the matrix product where its rows and its weights lie.
template <class T>
class ILoaderOf {
 public:
  virtual ~ILoaderOf() = default;

  struct Layout {
    std::int64_t matrices;      // Of weights.
    WeightMatrixOf<T> weights;  // The shape of each; `data` is unused.
    std::vector<Segment> segments;
    std::int64_t blocks;
    std::int64_t block_rows;  // At most.
    std::int64_t staging_floats = 0;
    // In narrow rows, zeros fill each run of this many steps up to whole instructions.
    std::int64_t run = 0;
    bool gated = false;  // There is then one matrix, and a row is one segment.
    // Each block has small weights of its own, which arrive at run time. They are packed just
    // before they are used, and so never leave the cache.
    bool packs_late = false;

    // How the weights are read, for the name of their packed form.
    std::string format() const {
      return message("{} matrices, {} taps, depth stride {}, runs of {}", matrices, weights.taps,
                     weights.depth_stride, run);
    }
  };
  virtual Layout layout() const = 0;

  // Where weight matrix `matrix` starts, before packing.
  virtual std::int64_t weight_offset(std::int64_t matrix) const = 0;

  virtual std::optional<Reach> reach(std::int64_t /*block*/) const { return std::nullopt; }

  // Points `rows` at the rows of `block`: in the input, or at a copy that it makes in `staging`.
  virtual LoadedRowsOf<T> load(std::int64_t block, const DenseTensorsOf<T>& tensors,
                               const float** rows, float* staging) const = 0;
};
using ILoader = ILoaderOf<float>;

// The engine's scratch starts with the loaded block's `LoadedRows`, and then its row pointers.
template <class T>
LoadedRowsOf<T>& loaded_in(std::byte* scratch) {
  return *Buffer{scratch}.as<LoadedRowsOf<T>>();
}
template <class T>
const float** rows_in(std::byte* scratch) {
  return Buffer{scratch, sizeof(LoadedRowsOf<T>)}.as<const float*>();
}

// How rows of this depth are cut into `RowBlocks`.
struct BlockLimits {
  std::int64_t granule;
  std::int64_t most_rows;
};
template <class T>
BlockLimits block_limits(std::int64_t depth, const RowForm<T>& form, const Device& device);

// The passes in which an engine with these factors takes its rows.
template <class T>
std::vector<Pass> passes_for(const typename ILoaderOf<T>::Layout& layout, const Factors<T>& factors,
                             const Device& device);

// The loader's rows have the form that `factors` asks for.
template <class T>
std::unique_ptr<const IEngineOf<T>> make_gemm_engine(std::unique_ptr<const ILoaderOf<T>> loader,
                                                     const Factors<T>& factors,
                                                     const Device& device);

}  // namespace weft::cpu
