// What the dense algorithms have in common: packed weights, and an output that is computed in
// rectangles, each on one thread.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <weft/cpu_target.hpp>
#include <weft/operators/elementwise.hpp>

#include "compute/arithmetic.hpp"
#include "kernels_neon/banded_function.hpp"
#include "kernels_neon/dense/destination.hpp"
#include "kernels_neon/dense/fused_conv.hpp"
#include "kernels_neon/dense/sequel_kernels.hpp"
#include "kernels_neon/elementwise/activation.hpp"

namespace weft::cpu {

class CodeTable;

// The tensors of one run.
template <class T>
struct DenseTensorsOf {
  const T* input;
  const float* weights;     // Packed, in words.
  DestinationOf<T> output;  // Its strides are left for the engine to fill in.
  // Null if the destination does all there is to do.
  const std::conditional_t<kIsCode<T>, CodeTable, Activation>* activation;
  // What lies past this block is another thread's, and must not be fetched.
  std::int64_t last_block = INT64_MAX;
  const float* gates = nullptr;  // See gating.hpp.
  Sequel sequel = {};

  // Ends the epilogue on results that have just been stored.
  void activate(const DestinationOf<T>& block, std::int64_t rows, std::int64_t columns) const {
    if (activation != nullptr) activation->apply(block.data, rows, block.stride, columns);
    if constexpr (!kIsCode<T>) {
      if (sequel.kernel != nullptr) sequel.kernel(sequel, block.data, rows, columns);
    }
  }
};
using DenseTensors = DenseTensorsOf<float>;

struct Packing {
  std::string format;  // Covers all that the packed form depends on.
  std::int64_t floats;
  std::int64_t pieces;  // Packed in any order, or at once. With none, weights are read in place.
};

// The output is a grid of cells: blocks of pixels or rows, by panels of channels or columns.
struct Grid {
  std::int64_t blocks;
  std::int64_t panels;
  std::size_t block_bytes;         // What a thread needs to hold one block.
  std::int64_t most_together = 1;  // Panels, if computing several at once is faster.
};

template <class T>
class IEngineOf {
 public:
  virtual ~IEngineOf() = default;

  virtual Packing packing() const = 0;
  // Comes before all pieces.
  virtual void begin_packing(const T* /*weights*/, float* /*packed*/) const {}
  virtual void pack(std::int64_t piece, const T* weights, float* packed) const = 0;
  // Comes after all pieces.
  virtual void end_packing(float* /*packed*/) const {}

  virtual Grid grid() const = 0;
  // What a block touches, if it has all channels of its pixels and lies in flat images.
  virtual std::optional<Reach> reach(std::int64_t /*block*/) const { return std::nullopt; }
  // Prepares in `scratch` what the cells of `block` share.
  virtual void load(std::int64_t /*block*/, const DenseTensorsOf<T>& /*tensors*/,
                    std::byte* /*scratch*/) const {}
  // Computes one cell of the block that `scratch` holds.
  virtual void compute(std::int64_t block, std::int64_t panel, const DenseTensorsOf<T>& tensors,
                       std::byte* scratch) const = 0;
  virtual void compute_together(std::int64_t block, Range panels, const DenseTensorsOf<T>& tensors,
                                std::byte* scratch) const {
    for (std::int64_t panel = panels.begin; panel < panels.end; ++panel)
      compute(block, panel, tensors, scratch);
  }
};
using IEngine = IEngineOf<float>;

template <class T>
using EngineMaker = std::function<std::unique_ptr<const IEngineOf<T>>(const Signature&)>;

// An epilogue, and what else a fused convolution does. Its signature is that of the plain one.
struct FusedEpilogue : Epilogue {
  ConvFusion fusion = ConvFusion::NONE;
  std::int64_t partner_stride = 0;  // From pixel to pixel.
};

// A selection whose function packs input 1 for an engine, and shares the engine's grid among the
// threads. An empty output needs no engine.
Selection select_engine(std::string kernel, Signature signature, const FusedEpilogue& epilogue,
                        double operations, const Device& device,
                        const EngineMaker<float>& make_engine);

// Why no dense kernel takes these types; empty if one does.
std::string dense_refusal(const Signature& signature);

// The one stride that steps through `axes` of `tensor` in order, outermost first, if there is one.
std::optional<std::int64_t> flat_stride(const TensorInfo& tensor, const Dims& axes);

}  // namespace weft::cpu
