// Blocks of tiles take the three steps of winograd.cpp, with the int16 product in the middle.
#include "kernels_neon/dense/code_winograd.hpp"

#include <cmath>

#include "kernels_neon/dense/code_factors.hpp"
#include "kernels_neon/dense/code_table.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dense/winograd_tiles.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

constexpr std::int64_t kSize = 3;

// A packed panel is [position][word][filter], and then a note per filter. Scratch holds the inputs
// [position][tile][word], the products [position][tile][filter], and a pointer per tile.
class CodeWinogradEngine final : public IEngineOf<Code> {
 public:
  CodeWinogradEngine(const CodeWinogradForm& form, const ConvGeometry& conv, Operands inputs,
                     const Device& device)
      : form_(form),
        conv_(conv),
        tiles_(form_, conv_),
        kernels_(kernels<NarrowKernels<Code>>(device.isa)),
        centring_(centring_of(inputs[0])),
        weights_(inputs[1]),
        depth_(ceil_div(conv.channels, 2)),
        positions_(form.span * form.span),
        panels_(positions_ * depth_ + 1, conv.filters, kernels_.gemm.tile_columns,
                kernels_.gemm.lanes),
        tile_words_(round_up(depth_, kernels_.gemm.lanes)),
        blocks_(1, tiles_.count(), kernels_.gemm.tile_rows, most_tiles(device)),
        input_stride_(position_stride(blocks_.largest() * tile_words_)),
        product_stride_(position_stride(blocks_.largest() * panels_.widest())),
        zeros_(panels_.widest()) {}

  Packing packing() const override {
    return {message("{} winograd {} around {} in {} groups, {}", kernels_.dot.name, form_.outputs,
                    centring_.zero, conv_.groups, panels_.format()),
            conv_.groups * panels_.matrix_floats(), conv_.groups * panels_.count()};
  }

  void pack(std::int64_t piece, const Code* weights, float* packed) const override {
    const std::int64_t group = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    float* const to = packed + panels_.offset(group, panel);
    WeightMatrixOf<Code> filters = panels_.slice(conv_.filters_of(group, weights), panel);
    pack_codes({.weights = filters,
                .first_filter = first_filter(group, panel),
                .run = conv_.channels,
                .to = to,
                .depth = positions_ * depth_,
                .width = panels_.width(panel)},
               kernels_, weights_, centring_.zero - kMiddleCode);
    const std::int64_t words = depth_ * panels_.width(panel);
    form_.transform_filters({to, words, words});
  }

  Grid grid() const override {
    return {conv_.groups * blocks_.count(), panels_.count(),
            rows_offset() + blocks_.largest() * sizeof(float*)};
  }

  void load(std::int64_t block, const DenseTensorsOf<Code>& tensors,
            std::byte* scratch) const override {
    const Code* const input = tensors.input + block / blocks_.count() * conv_.channels;
    const Range tiles = blocks_[block % blocks_.count()];
    for (std::int64_t index = 0; index < tiles.size(); ++index) {
      float* const to = Buffer{scratch}.as<float>() + index * tile_words_;
      rows_in(scratch)[index] = to;
      form_.transform_input(tiles_.input_at(tiles_.corner_of(tiles.begin + index), input),
                            centring_, {to, input_stride_, conv_.channels});
    }
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensorsOf<Code>& tensors,
               std::byte* scratch) const override {
    const std::int64_t group = block / blocks_.count();
    const Range tiles = blocks_[block % blocks_.count()];
    const std::int64_t width = panels_.width(panel);
    float* const products = Buffer{scratch}.as<float>() + positions_ * input_stride_;
    const float* weights = tensors.weights + panels_.offset(group, panel);
    for (std::int64_t position = 0; position < positions_; ++position, weights += depth_ * width) {
      const Segment segment{position * input_stride_, depth_};
      float* const to = products + position * product_stride_;
      kernels_.gemm.multiply({.rows = rows_in(scratch),
                              .row_count = tiles.size(),
                              .segments = &segment,
                              .segment_count = 1,
                              .depth = depth_,
                              .panel = weights,
                              .columns = width,
                              .notes = zeros_.data(),
                              .upcoming = {{weights + depth_ * width, depth_ * width},
                                           {to + product_stride_, product_stride_}},
                              .resumes = false,
                              .to = {reinterpret_cast<Code*>(to), panels_.widest()}});
    }
    const std::int64_t filters = panels_.columns(panel).size();
    for (std::int64_t index = 0; index < tiles.size(); ++index) {
      const OutputTileOf<Code> tile = tiles_.output_at(tiles_.corner_of(tiles.begin + index),
                                                       tensors, first_filter(group, panel));
      form_.transform_output({products + index * panels_.widest(), product_stride_, filters},
                             weights, tile);
      for (std::int64_t line = 0; tensors.activation != nullptr && line < tile.lines; ++line) {
        tensors.activate(tile.to.from(line * tile.line_pixels, 0), tile.pixels, filters);
      }
    }
  }

 private:
  // Inputs and products take half of the second-level cache, unless that would leave so few tiles
  // that they wait for the weights.
  std::int64_t most_tiles(const Device& device) const {
    constexpr std::int64_t kFewest = 30;
    const std::int64_t tile_bytes = positions_ * (tile_words_ + panels_.widest()) * sizeof(float);
    return std::max<std::int64_t>(device.l2_bytes / 2 / tile_bytes, kFewest);
  }

  std::int64_t first_filter(std::int64_t group, std::int64_t panel) const {
    return group * conv_.filters + panels_.columns(panel).begin;
  }
  std::int64_t rows_offset() const {
    return positions_ * (input_stride_ + product_stride_) * sizeof(float);
  }
  const float** rows_in(std::byte* scratch) const {
    return Buffer{scratch, rows_offset()}.as<const float*>();
  }

  CodeWinogradForm form_;
  ConvGeometry conv_;
  WinogradTiles tiles_;
  NarrowKernels<Code> kernels_;
  Centring centring_;
  CentredWeights weights_;
  std::int64_t depth_;  // In words.
  std::int64_t positions_;
  Panels panels_;
  std::int64_t tile_words_;
  RowBlocks blocks_;
  std::int64_t input_stride_;
  std::int64_t product_stride_;
  std::vector<float> zeros_;  // The notes of the products.
};

bool is_plain_3x3(const ConvGeometry& conv) {
  const Window& window = conv.window;
  return window.size == Dims{1, kSize, kSize} && window.stride == Dims{1, 1, 1} &&
         is_flat(window) && window.dilation[kLines] == window.dilation[kPixels] &&
         conv.images > 0 && conv.channels > 0 && conv.filters > 0;
}

// Costs count the time of one word of a row times one vector of weights. The constants were fitted
// on an AMD Zen 3 with AVX2.
constexpr double kFromMemory = 12;     // Per vector of weights.
constexpr double kInputTransform = 6;  // Per vector at each position of a tile.
constexpr double kOutputTransform = 6;

double product_cost(std::int64_t rows, std::int64_t taps, const ConvGeometry& conv,
                    std::int64_t lanes) {
  const auto weights =
      static_cast<double>(taps * ceil_div(conv.channels, 2) * ceil_div(conv.filters, lanes));
  return weights * std::max(static_cast<double>(rows), kFromMemory);
}

double winograd_cost(const CodeWinogradForm& form, const ConvGeometry& conv, std::int64_t lanes) {
  const std::int64_t tiles = WinogradTiles(form, conv).count();
  const std::int64_t positions = form.span * form.span;
  const double transforms =
      kInputTransform * static_cast<double>(ceil_div(conv.channels, 2 * lanes)) +
      kOutputTransform * static_cast<double>(ceil_div(conv.filters, lanes));
  return product_cost(tiles, positions, conv, lanes) +
         static_cast<double>(tiles * positions) * transforms;
}

}  // namespace

std::optional<CodeWinogradForm> choose_code_winograd(const ConvGeometry& conv,
                                                     const TensorInfo& weights, bool forced,
                                                     const Device& device) {
  const NarrowKernels<Code> plain = code_kernels(weights, device);
  const bool may_pay = conv.constant_weights && plain.dot.element_bytes > 1;
  if (!is_plain_3x3(conv) || !(forced || may_pay)) return std::nullopt;
  const std::int64_t lanes = plain.gemm.lanes;
  const std::int64_t largest_weight = CentredWeights(weights).fit_bytes() ? 128 : 255;
  const std::int64_t largest_sum = conv.taps() * conv.channels * kMiddleCode * largest_weight;
  std::optional<CodeWinogradForm> best;
  double least = forced ? INFINITY : product_cost(conv.output_pixels(), conv.taps(), conv, lanes);
  for (const CodeWinogradForm& form : kernels<CodeWinogradKernels>(device.isa).forms) {
    if (largest_weight > form.largest_weight || largest_sum > form.largest_sum) continue;
    if (const double cost = winograd_cost(form, conv, lanes); cost < least) {
      least = cost;
      best = form;
    }
  }
  return best;
}

std::unique_ptr<const IEngineOf<Code>> make_code_winograd_engine(const CodeWinogradForm& form,
                                                                 const ConvGeometry& conv,
                                                                 Operands inputs,
                                                                 const Device& device) {
  return std::make_unique<CodeWinogradEngine>(form, conv, inputs, device);
}

}  // namespace weft::cpu
