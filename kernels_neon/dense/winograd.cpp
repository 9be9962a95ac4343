// A block of tiles is transformed once, into scratch. Each position then meets all panels of
// filters in turn while it is in cache, and the products are transformed back.
#include "kernels_neon/dense/winograd.hpp"

#include <numeric>
#include <span>

#include "compute/addressable.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/phases.hpp"
#include "kernels_neon/dense/sweep.hpp"
#include "kernels_neon/dense/winograd_edges.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// Shallow inputs stay in cache while each panel goes through all positions, which needs less room.
bool goes_by_panels(const WinogradPlan& plan, const ConvGeometry& conv) {
  constexpr std::int64_t kMostChannels = 64;  // Measured on a Zen 3.
  return !plan.paired && Phases(conv).channels() <= kMostChannels;
}

// Packed filters are [group][panel][position][channel][filter]. Scratch holds the inputs
// [position][tile][channel], the products [position][tile][filter], the balanced inputs of one
// position, the `Starts` of the kinds of tiles, and for each tile its outputs and then a pointer.
// When all panels are computed at once, the products replace the inputs instead: a position's own
// if they have been balanced, and else those of the position before.
//
// A shallow product is swept instead: a few tiles go through all positions and back, so that their
// products stay in the first-level cache. Tiles are then outermost in the inputs and the products.
class WinogradEngine final : public IEngine {
 public:
  WinogradEngine(const WinogradPlan& plan, const ConvGeometry& conv, const Device& device)
      : form_(plan.form),
        conv_(conv),
        tiles_(form_, conv_),
        edges_(form_, conv),
        phases_(conv),
        gemm_(product_kernels(plan.paired, device, conv.filters)),
        packer_(kernels<PackKernels>(device.isa)),
        depth_(phases_.channels()),
        positions_(form_.span * form_.span),
        panels_(positions_ * depth_, conv.filters, gemm_.tile_columns, gemm_.lanes),
        by_panels_(goes_by_panels(plan, conv)),
        sweeper_(by_panels_ ? choose_sweeper() : std::nullopt),
        blocks_(in_whole_sweeps(winograd_blocks(plan, conv, device))),
        most_together_(by_panels_ ? 1 : panels_.count()),
        tile_floats_(whole_vectors(depth_ - view_depth() + whole_vectors(view_depth()))),
        input_stride_(position_stride(blocks_.largest() *
                                      std::max(tile_floats_, by_panels_ ? 0 : all_filters()))),
        first_input_(plan.paired || by_panels_ ? 0 : input_stride_),
        input_floats_(first_input_ + positions_ * input_stride_),
        product_stride_(position_stride(
            blocks_.largest() * std::max(most_kept_filters(), phases_.is_copied() ? depth_ : 0))) {
    if (plan.paired) balancer_.emplace(panels_, conv.groups, positions_, depth_, device);
    if (!sweeper_) return;
    input_stride_ = tile_floats_;
    tile_floats_ = position_stride(positions_ * input_stride_);
    input_floats_ = blocks_.largest() * tile_floats_;
    sweeper_->stagger(positions_, input_stride_);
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
            addressable(rows_offset() + blocks_.largest() * sizeof(float*)), most_together_};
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
    const Range tiles = tiles_in(block);
    Starts next = starts_in(scratch) = starts_of(tiles);
    for (std::int64_t first = tiles.begin; first < tiles.end;) {
      const std::int64_t run = std::min(tiles.end - first, tiles_.neighbours_from(first));
      WinogradTiles::Corner corner = tiles_.corner_of(first);
      // The products have no use for their room yet.
      InputTile tile = phases_.image(tiles_.input_at(corner, input), form_.span,
                                     (run - 1) * form_.outputs + form_.span, products_in(scratch));
      for (const std::int64_t end = first + run; first < end; ++first) {
        const std::int64_t index = next[edges_.kind_of(corner)]++;
        float* const to = inputs_in(scratch) + index * tile_floats_;
        rows_in(scratch)[index] = to;
        outputs_in(scratch)[index] = tiles_.output_at(corner, tensors, group * conv_.filters);
        for (std::int64_t view = 0; view < phases_.views(); ++view) {
          form_.transform_input(phases_.view(tile, view), outputs_in(scratch)[index],
                                {to + view * view_depth(), input_stride_, view_depth()});
        }
        tile.left += form_.outputs * phases_.view_stride();
        corner.pixel += form_.outputs;
      }
    }
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensors& tensors,
               std::byte* scratch) const override {
    compute_together(block, {panel, panel + 1}, tensors, scratch);
  }

  void compute_together(std::int64_t block, Range panels, const DenseTensors& tensors,
                        std::byte* scratch) const override {
    const Range filters{panels_.columns(panels.begin).begin, panels_.columns(panels.end - 1).end};
    const std::span tiles(outputs_in(scratch), starts_in(scratch).back());
    const std::int64_t group = block / blocks_.count();
    if (sweeper_ && panels_.width(panels.begin) == gemm_.tile_columns &&
        std::ssize(tiles) >= gemm_.tile_rows) {
      sweep(tensors.weights + panels_.offset(group, panels.begin), filters, scratch);
    } else {
      const bool replaces = !by_panels_ && panels.size() == panels_.count();
      const Positions products =
          replaces ? Positions{inputs_in(scratch) - first_input_, input_stride_, filters.size()}
                   : Positions{products_in(scratch), product_stride_, filters.size()};
      for (std::int64_t position = 0; position < positions_; ++position)
        multiply(group, position, panels, tensors.weights, products, scratch);
      form_.transform_output({products, whole_vectors(filters.size()), tiles.data(),
                              std::ssize(tiles), filters.begin});
    }
    activate_tiles<float>(tensors, tiles, filters);
  }

 private:
  using Starts = WinogradEdges::Starts;

  // A sweep computes every position, so edges must be few. Measured on a Zen 3.
  static constexpr double kLeastSweptShare = 0.85;
  static constexpr std::int64_t kMostSweptTiles = 36;

  Range tiles_in(std::int64_t block) const { return blocks_[block % blocks_.count()]; }

  std::int64_t whole_vectors(std::int64_t floats) const { return round_up(floats, gemm_.lanes); }
  // Views are transformed in order, so the next overwrites what one writes past this.
  std::int64_t view_depth() const { return depth_ / phases_.views(); }

  // The last position along an axis has the filters' last taps, so it may skip their zeros.
  Range steps_at(std::int64_t position) const {
    const std::int64_t last = form_.span - 1;
    return phases_.channels_at(position / form_.span == last, position % form_.span == last);
  }

  std::int64_t all_filters() const { return whole_vectors(conv_.filters); }
  // In a cell that leaves the inputs to other cells.
  std::int64_t most_kept_filters() const { return ceil_div(most_together_, 2) * panels_.widest(); }

  std::optional<PanelSweeper<float>> choose_sweeper() const {
    if (edges_.live_share() < kLeastSweptShare || panels_.widest() < gemm_.tile_columns)
      return std::nullopt;
    const Segment row{0, depth_};
    auto sweeper = PanelSweeper<float>::if_faster({&row, 1}, gemm_);
    return sweeper && sweeper->takes(tiles_.count()) ? sweeper : std::nullopt;
  }

  RowBlocks in_whole_sweeps(const RowBlocks& blocks) const {
    if (!sweeper_) return blocks;
    return RowBlocks(1, tiles_.count(), gemm_.tile_rows,
                     std::min(round_up(blocks.largest(), gemm_.tile_rows), kMostSweptTiles))
        .in_halves();
  }

  // The last tiles overlap those before.
  void sweep(const float* weights, Range filters, std::byte* scratch) const {
    const std::int64_t count = starts_in(scratch).back();
    const std::int64_t tile_products = positions_ * gemm_.tile_columns;
    for (std::int64_t next = 0; next < count; next += gemm_.tile_rows) {
      const std::int64_t first = std::min(next, count - gemm_.tile_rows);
      const std::int64_t end = first + gemm_.tile_rows;
      sweeper_->multiply({.rows = rows_in(scratch) + first,
                          .row_count = gemm_.tile_rows,
                          .panels = weights,
                          .columns = tile_products,
                          .to = {products_in(scratch), tile_products},
                          .upcoming = products_in(scratch),
                          .upcoming_stride = tile_products});
      form_.transform_output({{products_in(scratch) + (next - first) * tile_products,
                               gemm_.tile_columns, filters.size()},
                              tile_products,
                              outputs_in(scratch) + next,
                              end - next,
                              filters.begin});
    }
  }

  Starts starts_of(Range tiles) const {
    Starts starts{};
    for (std::int64_t tile = tiles.begin; tile < tiles.end; ++tile)
      ++starts[edges_.kind_of(tiles_.corner_of(tile)) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  Range tiles_at(std::int64_t position, std::byte* scratch) const {
    return edges_.tiles_at(position / form_.span, position % form_.span, starts_in(scratch));
  }

  // Meanwhile the panels fetch the next position, each a share: its inputs, or if those are shallow
  // the room for its products.
  void multiply(std::int64_t group, std::int64_t position, Range panels, const float* packed,
                const Positions& products, std::byte* scratch) const {
    const Range tiles = tiles_at(position, scratch);
    if (tiles.size() <= 0) return;
    const float* const* rows = rows_in(scratch) + tiles.begin;
    const Range steps = steps_at(position);
    Segment segment{position * input_stride_ + steps.begin, steps.size()};
    float* const balanced = balanced_in(scratch);
    if (balancer_) {
      balancer_->balance({rows, tiles.size(), &segment, 1, depth_,
                          packed + balancer_->factor_offset(group), balanced});
      rows = &balanced;
    }
    const auto weights_of = [&](std::int64_t at, Range used, std::int64_t panel) {
      return packed + panels_.offset(group, panel) +
             (at * depth_ + used.begin) * panels_.width(panel);
    };
    const std::int64_t stride = whole_vectors(products.channels);
    float* const first = products.data + position * products.stride + tiles.begin * stride;
    const float* const next = by_panels_ ? products.data + (position + 1) * products.stride
                                         : inputs_in(scratch) + (position + 1) * input_stride_;
    const std::int64_t share =
        by_panels_ ? products.stride
                   : ceil_div(starts_in(scratch).back() * tile_floats_, panels.size());
    for (std::int64_t index = 0; index < panels.size(); ++index) {
      const std::int64_t panel = panels.begin + index;
      const bool last = panel + 1 == panels.end;
      const std::int64_t next_panel = last ? panels.begin : panel + 1;
      const Range next_steps = last ? steps_at(position + 1) : steps;
      gemm_.multiply(
          {.rows = rows,
           .row_count = tiles.size(),
           .segments = &segment,
           .segment_count = 1,
           .depth = steps.size(),
           .panel = weights_of(position, steps, panel),
           .columns = panels_.width(panel),
           .notes = balancer_ ? packed + balancer_->note_offset({group, panel, position}) : nullptr,
           .upcoming = {{weights_of(position + (last ? 1 : 0), next_steps, next_panel),
                         next_steps.size() * panels_.width(next_panel)},
                        {next + index * share, share}},
           .resumes = false,
           .to = {first + index * panels_.widest(), stride}});
    }
  }

  float* inputs_in(std::byte* scratch) const { return Buffer{scratch}.as<float>() + first_input_; }
  float* products_in(std::byte* scratch) const {
    return Buffer{scratch}.as<float>() + input_floats_;
  }
  float* balanced_in(std::byte* scratch) const {
    return products_in(scratch) + positions_ * product_stride_;
  }
  std::int64_t starts_offset() const {
    const std::int64_t balanced =
        balancer_ ? balancer_->balanced_floats(blocks_.largest(), depth_) : 0;
    return (input_floats_ + positions_ * product_stride_ + balanced) * sizeof(float);
  }
  Starts& starts_in(std::byte* scratch) const {
    return *(Buffer{scratch} + starts_offset()).as<Starts>();
  }
  OutputTile* outputs_in(std::byte* scratch) const {
    return (Buffer{scratch} + starts_offset() + sizeof(Starts)).as<OutputTile>();
  }
  std::int64_t rows_offset() const {
    return starts_offset() + sizeof(Starts) + blocks_.largest() * sizeof(OutputTile);
  }
  const float** rows_in(std::byte* scratch) const {
    return (Buffer{scratch} + rows_offset()).as<const float*>();
  }

  WinogradForm form_;
  ConvGeometry conv_;
  WinogradTiles tiles_;
  WinogradEdges edges_;
  Phases phases_;
  GemmKernels gemm_;
  PackKernels packer_;
  std::int64_t depth_;
  std::int64_t positions_;
  Panels panels_;
  bool by_panels_;
  std::optional<PanelSweeper<float>> sweeper_;
  RowBlocks blocks_;
  std::int64_t most_together_;  // Panels.
  std::int64_t tile_floats_;
  std::int64_t input_stride_;
  std::int64_t first_input_;  // After the room that the first position's products take.
  std::int64_t input_floats_;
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

RowBlocks winograd_blocks(const WinogradPlan& plan, const ConvGeometry& conv,
                          const Device& device) {
  const std::int64_t depth = Phases(conv).channels();
  const std::int64_t channels = goes_by_panels(plan, conv)
                                    ? depth + kernels<GemmKernels>(device.isa).tile_columns
                                    : std::max(depth, conv.filters);
  const std::int64_t channel_bytes = plan.form.span * plan.form.span * sizeof(float);
  // With fewer tiles, waiting for the weights costs more than a full cache. Measured on a Zen 5 for
  // paired products, and on a Zen 4 for plain ones.
  const std::uint64_t weight_bytes = channel_bytes * depth * conv.filters;
  const bool streams = weight_bytes > 2 * device.l2_bytes;
  const std::int64_t fewest = plan.paired ? (streams ? 50 : 20) : (streams ? 36 : 18);
  const std::int64_t granule = plan.paired && weaves_rows(device) ? kBalancedGroup : 1;
  const std::int64_t fitting = device.l2_bytes / 2 / (channel_bytes * channels);
  const RowBlocks blocks(1, WinogradTiles(plan.form, conv).count(), granule,
                         round_up(std::max(fitting, fewest), granule));
  return streams ? blocks : blocks.in_halves();
}

std::unique_ptr<const IEngine> make_winograd_engine(const WinogradPlan& plan,
                                                    const ConvGeometry& conv,
                                                    const Device& device) {
  return std::make_unique<WinogradEngine>(plan, conv, device);
}

}  // namespace weft::cpu
