// A block of tiles is transformed once, into scratch. Each panel of filters then multiplies it,
// position by position, and its products are transformed back while they are still in cache.
#include "kernels_neon/dense/winograd.hpp"

#include "compute/message.hpp"
#include "kernels_neon/dense/gemm_kernels.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// An odd number of cache lines, so that the positions of a tile fall in different cache sets.
std::int64_t position_stride(std::int64_t floats) {
  constexpr std::int64_t kLineFloats = 16;
  return (ceil_div(floats, kLineFloats) | 1) * kLineFloats;
}

std::int64_t tiles_along(int axis, const WinogradForm& form, const ConvGeometry& conv) {
  return ceil_div(conv.window.output[axis], form.outputs);
}

// Packed filters are [group][panel][position][channel][filter]. Scratch holds the inputs
// [position][tile][channel], the products [position][tile][filter], and a pointer per tile.
class WinogradEngine final : public IEngine {
 public:
  WinogradEngine(const WinogradForm& form, const ConvGeometry& conv, const Device& device)
      : form_(form),
        conv_(conv),
        gemm_(kernels<GemmKernels>(device.isa)),
        packer_(kernels<PackKernels>(device.isa)),
        positions_(form.span * form.span),
        panels_(positions_ * conv.channels, conv.filters, gemm_.tile_columns, gemm_.lanes),
        blocks_(winograd_blocks(form, conv, device)),
        tile_floats_(round_up(conv.channels, gemm_.lanes)),
        input_stride_(position_stride(blocks_.largest() * tile_floats_)),
        product_stride_(position_stride(blocks_.largest() * panels_.widest())) {}

  Packing packing() const override {
    return {
        message("f32 winograd {} in {} groups, {}", form_.outputs, conv_.groups, panels_.format()),
        conv_.groups * panels_.matrix_floats(), conv_.groups * panels_.count()};
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    const std::int64_t group = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    float* const to = packed + panels_.offset(group, panel);
    const std::int64_t floats = conv_.channels * panels_.width(panel);
    packer_.pack(panels_.slice(conv_.filters_of(group, weights), panel), to);
    form_.transform_filters({to, floats, floats});
  }

  Grid grid() const override {
    return {conv_.groups * blocks_.count(), panels_.count(),
            rows_offset() + blocks_.largest() * sizeof(float*)};
  }

  void load(std::int64_t block, const DenseTensors& tensors, std::byte* scratch) const override {
    const Window& window = conv_.window;
    const float* const input = tensors.input + block / blocks_.count() * conv_.channels;
    for_each_tile(block, [&](std::int64_t index, const Corner& corner) {
      float* const to = Buffer{scratch}.as<float>() + index * tile_floats_;
      rows_in(scratch)[index] = to;
      form_.transform_input({.image = input + corner.image * conv_.image_stride,
                             .line_stride = conv_.input_strides[kLines],
                             .pixel_stride = conv_.input_strides[kPixels],
                             .height = window.input[kLines],
                             .width = window.input[kPixels],
                             .top = window.source(kLines, corner.line, 0),
                             .left = window.source(kPixels, corner.pixel, 0)},
                            {to, input_stride_, conv_.channels});
    });
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensors& tensors,
               std::byte* scratch) const override {
    multiply(block, panel, tensors.weights, scratch);
    const Range filters = panels_.columns(panel);
    const std::int64_t first_filter = block / blocks_.count() * conv_.filters + filters.begin;
    const std::int64_t height = conv_.window.output[kLines];
    const std::int64_t width = conv_.window.output[kPixels];
    for_each_tile(block, [&](std::int64_t index, const Corner& corner) {
      const std::int64_t pixel = (corner.image * height + corner.line) * width + corner.pixel;
      const OutputTile tile{conv_.output_from(tensors, pixel, first_filter), width,
                            std::min(form_.outputs, height - corner.line),
                            std::min(form_.outputs, width - corner.pixel)};
      form_.transform_output(
          {products_in(scratch) + index * panels_.widest(), product_stride_, filters.size()}, tile);
      for (std::int64_t line = 0; tensors.activation != nullptr && line < tile.lines; ++line) {
        tensors.activate(tile.to.from(line * width, 0), tile.pixels, filters.size());
      }
    });
  }

 private:
  // The first output of a tile.
  struct Corner {
    std::int64_t image;
    std::int64_t line;
    std::int64_t pixel;
  };

  template <class Body>
  void for_each_tile(std::int64_t block, const Body& body) const {
    const Range tiles = blocks_[block % blocks_.count()];
    const std::int64_t across = tiles_along(kPixels, form_, conv_);
    const std::int64_t down = tiles_along(kLines, form_, conv_);
    for (std::int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
      body(tile - tiles.begin, Corner{tile / across / down, tile / across % down * form_.outputs,
                                      tile % across * form_.outputs});
    }
  }

  void multiply(std::int64_t block, std::int64_t panel, const float* packed,
                std::byte* scratch) const {
    const std::int64_t group = block / blocks_.count();
    const std::int64_t tiles = blocks_[block % blocks_.count()].size();
    const std::int64_t width = panels_.width(panel);
    const float* weights = packed + panels_.offset(group, panel);
    for (std::int64_t position = 0; position < positions_; ++position) {
      const Segment segment{position * input_stride_, conv_.channels};
      float* const products = products_in(scratch) + position * product_stride_;
      const float* const end = weights + conv_.channels * width;
      gemm_.multiply(
          {.rows = rows_in(scratch),
           .row_count = tiles,
           .segments = &segment,
           .segment_count = 1,
           .depth = conv_.channels,
           .panel = weights,
           .columns = width,
           .upcoming = {{end, end - weights}, {products + product_stride_, product_stride_}},
           .resumes = false,
           .to = {products, panels_.widest()}});
      weights = end;
    }
  }

  float* products_in(std::byte* scratch) const {
    return Buffer{scratch}.as<float>() + positions_ * input_stride_;
  }
  std::int64_t rows_offset() const {
    return positions_ * (input_stride_ + product_stride_) * sizeof(float);
  }
  const float** rows_in(std::byte* scratch) const {
    return Buffer{scratch, rows_offset()}.as<const float*>();
  }

  WinogradForm form_;
  ConvGeometry conv_;
  GemmKernels gemm_;
  PackKernels packer_;
  std::int64_t positions_;
  Panels panels_;
  RowBlocks blocks_;
  std::int64_t tile_floats_;
  std::int64_t input_stride_;
  std::int64_t product_stride_;
};

}  // namespace

bool winograd_applies(const WinogradForm& form, const ConvGeometry& conv) {
  const Window& window = conv.window;
  const Dims ones{1, 1, 1};
  return window.size == Dims{1, form.size, form.size} && window.stride == ones &&
         window.dilation == ones && window.input[kPlanes] == 1 && window.output[kPlanes] == 1 &&
         conv.images > 0 && conv.channels > 0 && conv.filters > 0;
}

RowBlocks winograd_blocks(const WinogradForm& form, const ConvGeometry& conv,
                          const Device& device) {
  const GemmKernels gemm = kernels<GemmKernels>(device.isa);
  const std::int64_t tiles =
      conv.images * tiles_along(kLines, form, conv) * tiles_along(kPixels, form, conv);
  const std::int64_t tile_bytes =
      form.span * form.span * (conv.channels + gemm.tile_columns) * sizeof(float);
  const std::size_t weight_bytes =
      form.span * form.span * conv.channels * conv.filters * sizeof(float);
  // Measured on a Zen 4: with fewer tiles, waiting for the weights costs more than a full cache.
  const std::int64_t fewest = weight_bytes > 2 * device.l2_bytes ? 36 : 18;
  return {1, tiles, 1, std::max<std::int64_t>(device.l2_bytes / 2 / tile_bytes, fewest)};
}

std::unique_ptr<const IEngine> make_winograd_engine(const WinogradForm& form,
                                                    const ConvGeometry& conv,
                                                    const Device& device) {
  return std::make_unique<WinogradEngine>(form, conv, device);
}

}  // namespace weft::cpu
