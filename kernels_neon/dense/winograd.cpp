// A block of tiles is transformed once, into scratch. Each panel of filters then multiplies it,
// position by position, and its products are transformed back while they are still in cache.
#include "kernels_neon/dense/winograd.hpp"

#include "compute/message.hpp"
#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/phases.hpp"
#include "kernels_neon/dense/winograd_tiles.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// Packed filters are [group][panel][position][channel][filter]. Scratch holds the inputs
// [position][tile][channel], the products [position][tile][filter], and a pointer per tile.
class WinogradEngine final : public IEngine {
 public:
  WinogradEngine(const WinogradPlan& plan, const ConvGeometry& conv, const Device& device)
      : form_(plan.form),
        conv_(conv),
        tiles_(form_, conv_),
        phases_(conv),
        gemm_(product_kernels(plan.paired, device)),
        packer_(kernels<PackKernels>(device.isa)),
        depth_(phases_.channels()),
        positions_(form_.span * form_.span),
        panels_(positions_ * depth_, conv.filters, gemm_.tile_columns, gemm_.lanes),
        blocks_(winograd_blocks(form_, conv, device)),
        tile_floats_(plan.paired ? kBalancedRowFloats : round_up(depth_, gemm_.lanes)),
        input_stride_(position_stride(blocks_.largest() * tile_floats_)),
        product_stride_(position_stride(
            blocks_.largest() * std::max(panels_.widest(), phases_.is_strided() ? depth_ : 0))) {
    if (plan.paired) balancer_.emplace(panels_, conv.groups, positions_, depth_, device);
  }

  Packing packing() const override {
    return {message("f32 {} of stride {} in {} groups, {}",
                    WinogradPlan{form_, balancer_.has_value()}.name(), conv_.window.stride[kPixels],
                    conv_.groups, panels_.format()),
            balancer_ ? balancer_->packed_floats() : conv_.groups * panels_.matrix_floats(),
            conv_.groups * panels_.count()};
  }

  void begin_packing(const float* weights, float* packed) const override {
    std::vector<float> storage;
    for (std::int64_t group = 0; balancer_ && group < conv_.groups; ++group) {
      balancer_->choose_factors(phases_.filters(conv_.filters_of(group, weights), storage), group,
                                packed);
    }
  }

  void pack(std::int64_t piece, const float* weights, float* packed) const override {
    const std::int64_t group = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    float* const to = packed + panels_.offset(group, panel);
    const std::int64_t width = panels_.width(panel);
    const std::int64_t floats = depth_ * width;
    std::vector<float> storage;
    packer_.pack(phases_.filters(panels_.slice(conv_.filters_of(group, weights), panel), storage),
                 to, width);
    form_.transform_filters({to, floats, floats});
    for (std::int64_t position = 0; balancer_ && position < positions_; ++position) {
      balancer_->balance({group, panel, position}, {0, depth_}, to + position * floats, packed);
    }
  }

  Grid grid() const override {
    return {conv_.groups * blocks_.count(), panels_.count(),
            rows_offset() + blocks_.largest() * sizeof(float*)};
  }

  // A tile reads for all its lines, even past the last one, and for filters that zeros fill up.
  std::optional<Reach> reach(std::int64_t block) const override {
    const Window& window = conv_.window;
    if (conv_.groups > 1 || window.dilation[kLines] > 1) return std::nullopt;
    const std::int64_t height = window.output[kLines];
    const auto first = tiles_.corner_of(tiles_in(block).begin);
    const auto last = tiles_.corner_of(tiles_in(block).end - 1);
    const std::int64_t lines = tiles_.outputs_from(kLines, last.line);
    return reach_of(window,
                    {(first.image * height + first.line) * window.output[kPixels],
                     (last.image * height + last.line + lines) * window.output[kPixels]},
                    (form_.outputs - lines + 1) * window.stride[kLines] - 1);
  }

  void load(std::int64_t block, const DenseTensors& tensors, std::byte* scratch) const override {
    const std::int64_t group = block / blocks_.count();
    const float* const input = tensors.input + group * conv_.channels * conv_.channel_stride;
    auto* const inputs = Buffer{scratch}.as<float>();
    const Range tiles = tiles_in(block);
    for (std::int64_t index = 0; index < tiles.size();) {
      const std::int64_t run =
          std::min(tiles.size() - index, tiles_.neighbours_from(tiles.begin + index));
      // The products have no use for their room yet.
      InputTile tile =
          phases_.image(tiles_.input_at(tiles_.corner_of(tiles.begin + index), input), form_.span,
                        (run - 1) * form_.outputs + form_.span, products_in(scratch));
      for (const std::int64_t end = index + run; index < end; ++index, tile.left += form_.outputs) {
        float* const to = inputs + index * tile_floats_;
        rows_in(scratch)[index] = to;
        form_.transform_input(tile, {to, input_stride_, depth_});
      }
    }
    for (std::int64_t position = 0; balancer_ && position < positions_; ++position) {
      const Segment segment{position * input_stride_, depth_};
      balancer_->balance({rows_in(scratch), tiles_in(block).size(), &segment, 1, depth_,
                          tensors.weights + balancer_->factor_offset(group),
                          inputs + segment.offset});
    }
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensors& tensors,
               std::byte* scratch) const override {
    multiply(block, panel, tensors.weights, scratch);
    const Range filters = panels_.columns(panel);
    const std::int64_t first_filter = block / blocks_.count() * conv_.filters + filters.begin;
    const Range tiles = tiles_in(block);
    for (std::int64_t index = 0; index < tiles.size(); ++index) {
      const OutputTile tile =
          tiles_.output_at(tiles_.corner_of(tiles.begin + index), tensors, first_filter);
      form_.transform_output(
          {products_in(scratch) + index * panels_.widest(), product_stride_, filters.size()}, tile);
      for (std::int64_t line = 0; tensors.activation != nullptr && line < tile.lines; ++line) {
        tensors.activate(tile.to.from(line * tile.line_pixels, 0), tile.pixels, filters.size());
      }
    }
  }

 private:
  Range tiles_in(std::int64_t block) const { return blocks_[block % blocks_.count()]; }

  void multiply(std::int64_t block, std::int64_t panel, const float* packed,
                std::byte* scratch) const {
    const std::int64_t group = block / blocks_.count();
    const std::int64_t tiles = tiles_in(block).size();
    const std::int64_t width = panels_.width(panel);
    const float* weights = packed + panels_.offset(group, panel);
    for (std::int64_t position = 0; position < positions_; ++position) {
      const Segment segment{position * input_stride_, depth_};
      float* const products = products_in(scratch) + position * product_stride_;
      const float* const end = weights + depth_ * width;
      gemm_.multiply(
          {.rows = rows_in(scratch),
           .row_count = tiles,
           .segments = &segment,
           .segment_count = 1,
           .depth = depth_,
           .panel = weights,
           .columns = width,
           .notes = balancer_ ? packed + balancer_->note_offset({group, panel, position}) : nullptr,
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
  WinogradTiles tiles_;
  Phases phases_;
  GemmKernels gemm_;
  PackKernels packer_;
  std::int64_t depth_;
  std::int64_t positions_;
  Panels panels_;
  RowBlocks blocks_;
  std::int64_t tile_floats_;
  std::int64_t input_stride_;
  std::int64_t product_stride_;
  std::optional<Balancer> balancer_;  // If the products are paired.
};

}  // namespace

bool winograd_applies(const WinogradForm& form, const ConvGeometry& conv) {
  const Window& window = conv.window;
  const auto is_square = [](const Dims& sides) {
    return sides == Dims{1, sides[kPixels], sides[kPixels]};
  };
  const Phases phases(conv);
  // Regrouping filters by phase allocates, which a run must not.
  return is_square(window.size) && is_square(window.stride) && phases.size() == form.size &&
         (conv.constant_weights || !phases.is_strided()) && is_square(window.dilation) &&
         (window.dilation[kPixels] == 1 || !phases.is_strided()) && window.input[kPlanes] == 1 &&
         window.output[kPlanes] == 1 && conv.images > 0 && conv.channels > 0 && conv.filters > 0;
}

RowBlocks winograd_blocks(const WinogradForm& form, const ConvGeometry& conv,
                          const Device& device) {
  const GemmKernels gemm = kernels<GemmKernels>(device.isa);
  const std::int64_t tiles = WinogradTiles(form, conv).count();
  const std::int64_t depth = Phases(conv).channels();
  const std::int64_t tile_bytes =
      form.span * form.span * (depth + gemm.tile_columns) * sizeof(float);
  const std::size_t weight_bytes = form.span * form.span * depth * conv.filters * sizeof(float);
  // Measured on a Zen 4: with fewer tiles, waiting for the weights costs more than a full cache.
  const std::int64_t fewest = weight_bytes > 2 * device.l2_bytes ? 36 : 18;
  return {1, tiles, 1, std::max<std::int64_t>(device.l2_bytes / 2 / tile_bytes, fewest)};
}

std::unique_ptr<const IEngine> make_winograd_engine(const WinogradPlan& plan,
                                                    const ConvGeometry& conv,
                                                    const Device& device) {
  return std::make_unique<WinogradEngine>(plan, conv, device);
}

}  // namespace weft::cpu
