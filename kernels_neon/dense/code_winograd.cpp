// A block of tiles is transformed once, into scratch. The kernel then takes it through each panel
// of filters and on to the output.
#include "kernels_neon/dense/code_winograd.hpp"

#include <cmath>
#include <span>

#include "compute/addressable.hpp"
#include "kernels_neon/dense/code_factors.hpp"
#include "kernels_neon/dense/code_table.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dense/winograd_tiles.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/extensions.hpp"

namespace weft::cpu {
namespace {

constexpr std::int64_t kSize = 3;

// Scratch holds a block's transformed inputs, and then where each tile's outputs go.
class CodeWinogradEngine final : public IEngineOf<Code> {
 public:
  CodeWinogradEngine(const CodeWinogradForm& form, const ConvGeometry& conv, Operands inputs,
                     const Device& device)
      : form_(form),
        conv_(conv),
        tiles_(form_, conv_),
        kernels_(kernels<NarrowKernels<Code>>(device.isa)),
        product_(position_kernels(device)),
        centring_(centring_of(inputs[0])),
        weights_(inputs[1]),
        depth_(round_up(ceil_div(conv.channels, 2), kWinogradRun)),
        positions_(form.span * form.span),
        panels_(positions_ * depth_ + 1, conv.filters, product_.tile_columns, kernels_.gemm.lanes),
        position_words_(round_up(depth_, kernels_.gemm.lanes)),
        tile_words_(position_stride(positions_ * position_words_)),
        blocks_(1, tiles_.count(), kernels_.gemm.tile_rows, most_tiles(device)) {
    kernels_.dot.elements *= kWinogradRun;
  }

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
                .first_filter = group * conv_.filters + panels_.columns(panel).begin,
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
            addressable(blocks_.largest() * (tile_words_ * sizeof(float) + sizeof(Output)))};
  }

  void load(std::int64_t block, const DenseTensorsOf<Code>& tensors,
            std::byte* scratch) const override {
    const std::int64_t group = block / blocks_.count();
    const Range tiles = blocks_[block % blocks_.count()];
    for (std::int64_t index = 0; index < tiles.size();) {
      const std::int64_t end =
          std::min(tiles.size(), index + tiles_.neighbours_from(tiles.begin + index));
      WinogradTiles::Corner corner = tiles_.corner_of(tiles.begin + index);
      InputTileOf<Code> tile = tiles_.input_at(corner, tensors.input + group * conv_.channels);
      for (; index < end; ++index, tile.left += form_.outputs, corner.pixel += form_.outputs) {
        form_.transform_input(
            tile, centring_,
            {Buffer{scratch}.as<float>() + index * tile_words_, position_words_, conv_.channels});
        outputs_in(scratch)[index] = tiles_.output_at(corner, tensors, group * conv_.filters);
      }
    }
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensorsOf<Code>& tensors,
               std::byte* scratch) const override {
    const std::span<const Output> tiles(outputs_in(scratch),
                                        blocks_[block % blocks_.count()].size());
    const Range filters = panels_.columns(panel);
    product_.multiply({.inputs = Buffer{scratch}.as<float>(),
                       .tile_stride = tile_words_,
                       .position_stride = position_words_,
                       .tiles = tiles.data(),
                       .row_count = std::ssize(tiles),
                       .depth = depth_,
                       .panel = tensors.weights + panels_.offset(block / blocks_.count(), panel),
                       .first_filter = filters.begin,
                       .columns = filters.size(),
                       .positions = positions_,
                       .transform_output = form_.transform_output});
    activate_tiles(tensors, tiles, filters);
  }

 private:
  using Output = OutputTileOf<Code>;

  // The inputs take a quarter of the second-level cache, unless that would leave so few tiles that
  // they wait for the weights.
  std::int64_t most_tiles(const Device& device) const {
    constexpr std::int64_t kFewest = 30;
    constexpr std::int64_t kMost = 48;
    return std::clamp<std::int64_t>(device.l2_bytes / 4 / (tile_words_ * sizeof(float)), kFewest,
                                    kMost);
  }

  Output* outputs_in(std::byte* scratch) const {
    return (Buffer{scratch} + blocks_.largest() * tile_words_ * std::int64_t{sizeof(float)})
        .as<Output>();
  }

  CodeWinogradForm form_;
  ConvGeometry conv_;
  WinogradTiles tiles_;
  NarrowKernels<Code> kernels_;  // For packing.
  PositionKernels product_;
  Centring centring_;
  CentredWeights weights_;
  std::int64_t depth_;  // In words.
  std::int64_t positions_;
  Panels panels_;
  std::int64_t position_words_;
  std::int64_t tile_words_;
  RowBlocks blocks_;
};

bool is_plain_3x3(const ConvGeometry& conv) {
  const Window& window = conv.window;
  return window.size == Dims{1, kSize, kSize} && window.stride == Dims{1, 1, 1} &&
         is_flat(window) && window.dilation[kLines] == window.dilation[kPixels] &&
         conv.images > 0 && conv.channels > 0 && conv.filters > 0;
}

// Costs count the time of one word of a row times one vector of weights. The constants were fitted
// on an AMD Zen 3 with AVX2.
constexpr double kFromMemory = 4;      // Per vector of weights.
constexpr double kSplitShare = 0.67;   // Of the time that int16 would take.
constexpr double kVnniShare = 0.53;    // Likewise, with the epilogue, on a Zen 5.
constexpr double kInputTransform = 6;  // Per vector at each position of a tile.
constexpr double kOutputTransform = 6;
constexpr std::int64_t kFewestDeepTiles = 12;

// The plain product that Winograd competes with.
struct Rival {
  double time_share;  // Of what int16 would take; zero if int16 is no match for it.
  // Tiles of 2x2 save hardly more than int16 costs beside VNNI's bytes.
  bool matches_small_tiles = false;
};

Rival rival_of(const NarrowKernels<Code>& plain, const Device& device) {
  if (plain.dot.element_bytes > 1) return {1};
  if (plain.splitting.split != nullptr) return {kSplitShare};
  return {.time_share = device.has(Extension::VNNI) ? kVnniShare : 0, .matches_small_tiles = true};
}

double product_cost(std::int64_t rows, std::int64_t taps, const ConvGeometry& conv,
                    std::int64_t lanes) {
  const auto weights =
      static_cast<double>(taps * ceil_div(conv.channels, 2) * ceil_div(conv.filters, lanes));
  return weights * (static_cast<double>(rows) + kFromMemory);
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

// The most that the sizes of one filter's symmetric weights add up to.
struct HeaviestFilter {
  std::int64_t weight = 0;

  static std::size_t bytes() { return 0; }
};

std::int64_t heaviest_filter(const Operand& weights) {
  const Centring centring = CentredWeights(weights).of(0);
  const auto weigh = [&](const Tensor& tensor) {
    const Tensor filters =
        tensor.info.same_layout(tensor.info.row_major()) ? tensor : Tensor::copy_of(tensor);
    const std::span codes(static_cast<const Code*>(filters.data), weights.count());
    const std::size_t depth = codes.size() / weights.shape[0];
    HeaviestFilter heaviest;
    for (std::size_t first = 0; first < codes.size(); first += depth) {
      std::int64_t weight = 0;
      for (const Code code : codes.subspan(first, depth))
        weight += std::abs(centred(code, centring));
      heaviest.weight = std::max(heaviest.weight, weight);
    }
    return heaviest;
  };
  return weights.constant->packed<HeaviestFilter>(message("heaviest of {}", weights.type), weigh)
      ->weight;
}

}  // namespace

PositionKernels position_kernels(const Device& device) {
  return extended_kernels<PositionKernels, Extension::VNNI>(device).value_or(
      kernels<PositionKernels>(device.isa));
}

std::optional<CodeWinogradForm> choose_code_winograd(const ConvGeometry& conv, Operands inputs,
                                                     bool forced, const Device& device) {
  const NarrowKernels<Code> plain = code_kernels(inputs, rows_of(conv), device);
  const Rival rival = rival_of(plain, device);
  const bool may_pay = conv.constant_weights && rival.time_share > 0;
  if (!is_plain_3x3(conv) || !(forced || may_pay)) return std::nullopt;
  const std::int64_t lanes = plain.gemm.lanes;
  const std::int64_t largest_weight = CentredWeights(inputs[1]).fit_bytes() ? 128 : 255;
  const auto holds_sums = [&](const CodeWinogradForm& form) {
    const std::int64_t heaviest = form.largest_sum / kMiddleCode;
    if (conv.taps() * conv.channels * largest_weight <= heaviest) return true;
    // Real weights are smaller. But so many take long to read, which few tiles or VNNI cannot hide.
    const bool hides_reading =
        !rival.matches_small_tiles && WinogradTiles(form, conv).count() >= kFewestDeepTiles;
    return (forced || hides_reading) && largest_weight == 128 && inputs[1].constant &&
           heaviest_filter(inputs[1]) <= heaviest;
  };
  std::optional<CodeWinogradForm> best;
  double least =
      forced ? INFINITY
             : rival.time_share * product_cost(conv.output_pixels(), conv.taps(), conv, lanes);
  for (const CodeWinogradForm& form : kernels<CodeWinogradKernels>(device.isa).forms) {
    if (largest_weight > form.largest_weight) continue;
    if (!forced && rival.matches_small_tiles && form.outputs == 2) continue;
    if (const double cost = winograd_cost(form, conv, lanes); cost < least && holds_sums(form)) {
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
