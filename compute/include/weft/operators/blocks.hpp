#pragma once

#include <weft/operator.hpp>

// These move blocks of pixels to and from the channels or the batch. Each takes any type and any
// layout, and throws if an axis that it changes has scales of its own.

#pragma GCC visibility push(default)
namespace weft {

/// Where the channels of a block lie, for row i and column j of a b x b block and channel c of C.
enum class BlockOrder : std::uint8_t {
  DCR,  ///< At (i b + j) C + c: TensorFlow, Compute Library and the default of ONNX.
  CRD,  ///< At (c b + i) b + j: PyTorch's pixel shuffle.
};

/// [N, C b b, H, W] to [N, C, H b, W b], and likewise for one or three spatial axes.
/// Throws unless the block's size divides the channels.
struct DepthToSpace {
  std::int64_t block = 2;              ///< The side of a block, b.
  BlockOrder order = BlockOrder::DCR;  ///< The order of the input's channels.
};

/// The inverse of `DepthToSpace`. Throws unless `block` divides each spatial axis.
struct SpaceToDepth {
  std::int64_t block = 2;              ///< The side of a block.
  BlockOrder order = BlockOrder::DCR;  ///< The order of the output's channels.
};

/// [by bx N, C, H, W] to [N, C, H by, W bx], less the crops; likewise for one or three spatial
/// axes. Image (i bx + j) N + n gives row i and column j of each block of image n. Throws unless
/// the block's size divides the batch and the crops fit.
struct BatchToSpace {
  Dims block = {};  ///< One side per spatial axis.
  Dims crops = {};  ///< Taken off both sides of each axis, or all befores and then all afters.
  std::int64_t first_axis = 2;  ///< The first spatial axis; 1 for TensorFlow's shapes.
};

/// The inverse of `BatchToSpace`. It pads with real zero, which is the zero point if quantised.
/// Throws unless the block divides each padded axis.
struct SpaceToBatch {
  Dims block = {};              ///< One side per spatial axis.
  Dims padding = {};            ///< On both sides of each axis, or all befores and then all afters.
  std::int64_t first_axis = 2;  ///< The first spatial axis; 1 for TensorFlow's shapes.
};

}  // namespace weft
#pragma GCC visibility pop
