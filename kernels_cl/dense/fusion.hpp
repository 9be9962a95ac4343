// One launch in place of several operators on images. Each function gives nothing if the
// device cannot do that, or is estimated to be faster without. Sequels without means, blocks
// without shuffles, and siblings also take codes, all of one type.
#pragma once

#include <optional>
#include <variant>

#include <weft/opencl_target.hpp>
#include <weft/operators/conv.hpp>
#include <weft/operators/pool.hpp>
#include <weft/operators/quantized.hpp>

namespace weft::opencl::dense {

struct Coding;

// A convolution with its tensors.
struct Member {
  Conv conv;
  Signature signature;
  std::shared_ptr<const Coding> coding = {};  // Null for floats.
};

// Its `conv` says whether it has a residual.
Member member_of(const QuantizedConv& conv, Signature signature);

// The device must outlive it.
struct Fusion {
  std::vector<TensorInfo> outputs;
  std::function<Selection(Signature)> select;  // It never refuses.
};

// What follows a convolution.
struct Sequel {
  std::variant<std::monostate, Pool, Member> window =
      {};                    // Nothing, a pool or a depthwise convolution.
  bool gives_pixels = true;  // Whether its result is wanted.
  bool gives_means = false;  // Whether the mean of each channel of that is.
};

// Takes the convolution's x. Gives the pixels, if wanted, and then the means of some patches as
// [N, C, patches, 1], which have the same mean as the pixels.
std::optional<Fusion> fuse_sequel(const Member& first, const Sequel& sequel, const Device& device);

// An inverted-residual block. The projection may have a residual.
struct Block {
  Member expand;
  Member depthwise;
  Member project;
  bool interleaves = false;  // Whether it ends as `fuse_interleaving` does.
};

// Takes the first convolution's x, and then the residual or the tensor to interleave, if any.
std::optional<Fusion> fuse_block(Block block, const Device& device);

// A 3x3 convolution and a max pool of 2x2 pixels. Takes the convolution's inputs.
std::optional<Fusion> fuse_pooled_strips(const Member& member, const Pool& pool,
                                         const Device& device);

// Independent convolutions. Takes the inputs of each in turn, and gives their outputs.
std::optional<Fusion> fuse_siblings(const std::vector<Member>& members, const Device& device);

// Takes the convolution's inputs and a tensor like its output. Gives the channels of that and of
// the output in turn.
std::optional<Fusion> fuse_interleaving(const Member& member, const Device& device);

// Takes `x` and `pooled`, and gives x times expand(squeeze(the mean of each channel of `pooled`)).
std::optional<Fusion> fuse_excitation(const TensorInfo& x, const TensorInfo& pooled,
                                      const Member& squeeze, const Member& expand,
                                      const Device& device);

}  // namespace weft::opencl::dense
