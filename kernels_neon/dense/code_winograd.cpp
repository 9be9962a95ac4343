// A block of tiles is transformed once, into scratch. The kernel then takes it through each panel
// of filters and on to the output.
#include "kernels_neon/dense/code_winograd.hpp"

#include <cmath>
#include <span>

#include "compute/addressable.hpp"
#include "kernels_neon/dense/code_factors.hpp"
#include "kernels_neon/dense/code_table.hpp"
#include "kernels_neon/dense/panels.hpp"
#include "kernels_neon/dense/phases.hpp"
#include "kernels_neon/dense/winograd_tiles.hpp"
#include "kernels_neon/dispatch.hpp"
#include "kernels_neon/extensions.hpp"

namespace weft::cpu {
namespace {

// Scratch holds a block's transformed inputs, where each tile's outputs go, and any phases under a
// line of tiles.
class CodeWinogradEngine final : public IEngineOf<Code> {
 public:
  CodeWinogradEngine(const CodeWinogradForm& form, const ConvGeometry& conv, Operands inputs,
                     const Device& device)
      : form_(form),
        conv_(conv),
        tiles_(form_, conv_),
        phases_(conv),
        kernels_(kernels<NarrowKernels<Code>>(device.isa)),
        product_(position_kernels(device)),
        centring_(centring_of(inputs[0])),
        weights_(inputs[1]),
        depth_(round_up(ceil_div(phases_.channels(), 2), 2)),
        positions_(form.span * form.span),
        panels_(positions_ * depth_ + 1, conv.filters, product_.tile_columns, kernels_.gemm.lanes),
        position_words_(round_up(depth_, kernels_.gemm.lanes)),
        tile_words_(position_stride(positions_ * position_words_)),
        blocks_(1, tiles_.count(), kernels_.gemm.tile_rows, most_tiles(device)) {
    kernels_.dot.elements *= 2;
  }

  Packing packing() const override {
    return {
        message("{} winograd {} by {} around {} in {} groups, {}", kernels_.dot.name, form_.outputs,
                conv_.window.stride, centring_.zero, conv_.groups, panels_.format()),
        conv_.groups * panels_.matrix_floats(), conv_.groups * panels_.count()};
  }

  void pack(std::int64_t piece, const Code* weights, float* packed) const override {
    const std::int64_t group = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    float* const to = packed + panels_.offset(group, panel);
    const std::int64_t width = panels_.width(panel);
    std::vector<Code> storage;
    pack_codes({.weights = phases_.filters(panels_.slice(conv_.filters_of(group, weights), panel),
                                           storage, zero_code(weights_.of(0))),
                .first_filter = group * conv_.filters + panels_.columns(panel).begin,
                .run = phases_.channels(),
                .to = to,
                .depth = positions_ * depth_,
                .width = width},
               kernels_, weights_, centring_.zero - kMiddleCode);
    const std::int64_t words = depth_ * width;
    form_.transform_filters({to, words, words});
  }

  Grid grid() const override {
    const std::int64_t phases =
        phases_.is_strided()
            ? form_.span * pixels_under(blocks_.largest()) * phases_.channels() + read_channels()
            : 0;
    return {
        conv_.groups * blocks_.count(), panels_.count(),
        addressable(blocks_.largest() * (tile_words_ * sizeof(float) + sizeof(Output)) + phases)};
  }

  void load(std::int64_t block, const DenseTensorsOf<Code>& tensors,
            std::byte* scratch) const override {
    const std::int64_t group = block / blocks_.count();
    const Range tiles = blocks_[block % blocks_.count()];
    const Code* const input = tensors.input + group * conv_.channels * conv_.channel_stride;
    for (std::int64_t index = 0; index < tiles.size();) {
      const std::int64_t end =
          std::min(tiles.size(), index + tiles_.neighbours_from(tiles.begin + index));
      WinogradTiles::Corner corner = tiles_.corner_of(tiles.begin + index);
      InputTileOf<Code> tile =
          phases_.image(tiles_.input_at(corner, input), form_.span, pixels_under(end - index),
                        phases_in(scratch), zero_code(centring_));
      for (; index < end; ++index, tile.left += form_.outputs, corner.pixel += form_.outputs) {
        float* const to = Buffer{scratch}.as<float>() + index * tile_words_;
        form_.transform_input(tile, centring_, {to, position_words_, read_channels()});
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

  static Code zero_code(Centring centring) { return centring.zero ^ centring.flip; }

  std::int64_t pixels_under(std::int64_t tiles) const {
    return tiles * form_.outputs + form_.size - 1;
  }
  // Copied phases are read in whole vectors. What lies past them is transformed, but not used.
  std::int64_t read_channels() const {
    return phases_.is_strided() ? 2 * position_words_ : conv_.channels;
  }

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
  Code* phases_in(std::byte* scratch) const {
    return reinterpret_cast<Code*>(outputs_in(scratch) + blocks_.largest());
  }

  CodeWinogradForm form_;
  ConvGeometry conv_;
  WinogradTiles tiles_;
  Phases phases_;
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

// Phases are copied, so only an image's few channels may have a stride.
bool is_square(const ConvGeometry& conv) {
  const Window& window = conv.window;
  const auto is_even = [](const Dims& sides) { return sides[kLines] == sides[kPixels]; };
  const bool has_phases = window.stride[kPixels] == 2 && window.dilation[kPixels] == 1 &&
                          conv.channels <= kMostPlanarChannels && conv.constant_weights;
  return is_flat(window) && window.size[kPlanes] == 1 && window.stride[kPlanes] == 1 &&
         is_even(window.size) && is_even(window.stride) && is_even(window.dilation) &&
         (window.stride[kPixels] == 1 || has_phases) && conv.images > 0 && conv.channels > 0 &&
         conv.filters > 0;
}

// Costs count the time of one word of a row times one vector of weights. The constants were fitted
// on an AMD Zen 3 with AVX2.
constexpr double kFromMemory = 4;      // Per vector of weights.
constexpr double kSplitShare = 0.67;   // Of the time that int16 would take.
constexpr double kLightShare = 0.8;    // Likewise.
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
  if (device.has(Extension::VNNI)) return {.time_share = kVnniShare, .matches_small_tiles = true};
  return {device.isa == Isa::AVX2 ? kLightShare : 0};
}

double product_cost(std::int64_t rows, std::int64_t words, const ConvGeometry& conv,
                    std::int64_t lanes) {
  const auto weights = static_cast<double>(words * ceil_div(conv.filters, lanes));
  return weights * (static_cast<double>(rows) + kFromMemory);
}

double winograd_cost(const CodeWinogradForm& form, const ConvGeometry& conv, std::int64_t lanes) {
  const std::int64_t tiles = WinogradTiles(form, conv).count();
  const std::int64_t positions = form.span * form.span;
  const std::int64_t words = ceil_div(Phases(conv).channels(), 2);
  const double transforms = kInputTransform * static_cast<double>(ceil_div(words, lanes)) +
                            kOutputTransform * static_cast<double>(ceil_div(conv.filters, lanes));
  return product_cost(tiles, positions * words, conv, lanes) +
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
  if (!is_square(conv) || !(forced || may_pay)) return std::nullopt;
  const std::int64_t lanes = plain.gemm.lanes;
  const std::int64_t largest_weight = CentredWeights(inputs[1]).fit_bytes() ? 128 : 255;
  const Phases phases(conv);
  // One code for zero fills up the phases of all filters.
  if (phases.is_strided() && largest_weight > 128) return std::nullopt;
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
  double least = forced ? INFINITY
                        : rival.time_share * product_cost(conv.output_pixels(),
                                                          ceil_div(conv.taps() * conv.channels, 2),
                                                          conv, lanes);
  for (const CodeWinogradForm& form : kernels<CodeWinogradKernels>(device.isa).forms) {
    if (form.size != phases.size() || largest_weight > form.largest_weight) continue;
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
