#include <algorithm>

#include <weft/nodes/dense.hpp>

#include "compute/message.hpp"
#include "compute/pool/overlap_add.hpp"
#include "graph/import/onnx/operators/windows.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

// Sets the padding that gives the extents `wanted`, or by default the input's times the stride. An
// odd amount has its larger half after the axis if `more_after`.
void fit_padding(ConvTransposeOptions& options, const Shape& input, const Dims& size,
                 const Shape& wanted, bool more_after) {
  const Window full =
      patch_window({size, options.stride, {}, options.dilation, options.output_padding},
                   input.slice(2, input.rank()));
  const int rank = full.rank();
  require(wanted.empty() || wanted.rank() == rank || wanted.rank() == rank + 2,
          "output_shape is {}; expected {} sizes", wanted, rank);
  options.padding = Dims::filled(2 * rank, 0);
  options.output_padding = Dims::filled(rank, 0);
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t extent =
        wanted.empty() ? full.output[axis] * full.stride[axis] : wanted[axis - rank];
    require(extent > 0 && extent <= INT32_MAX, "output_shape is {}; expected sizes from 1 to {}",
            wanted, INT32_MAX);
    const std::int64_t excess = std::max<std::int64_t>(full.input[axis] - extent, 0);
    options.padding[axis] = more_after ? excess / 2 : excess - excess / 2;
    options.padding[rank + axis] = excess - options.padding[axis];
    options.output_padding[axis] = extent + excess - full.input[axis] - full.after[axis];
  }
}

Values translate_conv_transpose(Node& node) {
  const Dims size = filter_size(node, node.input(1));
  require_rank(node.input(0).info(), "the input", size.rank() + 2, size.rank() + 2);
  const AutoPad mode = auto_pad_of(node);
  const Shape wanted = node.dims("output_shape");
  ConvTransposeOptions options{node.dims("strides"), node.dims("pads"), node.dims("dilations"),
                               node.integer("group", 1), node.dims("output_padding")};
  if (!wanted.empty() || mode >= AutoPad::SAME_UPPER) {
    fit_padding(options, node.input(0).shape(), size, wanted, mode == AutoPad::SAME_UPPER);
  }
  return {conv_transpose(node.input(0), node.input(1), node.optional_input(2), options)};
}

}  // namespace

Translators conv_transpose_translators() {
  return {{"ConvTranspose", convolution({translate_conv_transpose})}};
}

}  // namespace weft::onnx
