#include "kernels_neon/dense/gemm.hpp"

#include <bit>
#include <cmath>
#include <new>
#include <utility>

#include "compute/addressable.hpp"
#include "compute/host_memory.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dense/code_table.hpp"
#include "kernels_neon/dense/gating.hpp"
#include "kernels_neon/dense/pairing.hpp"
#include "kernels_neon/dense/sweep.hpp"
#include "kernels_neon/dispatch.hpp"

namespace weft::cpu {
namespace {

// Each pass is summed from zero, so n terms round least in passes of about sqrt(n). On a Zen 3,
// passes of 512 steps cost ResNet-50 under 1%.
std::int64_t longest_sum(bool rounds_least, std::int64_t depth) {
  if (!rounds_least) return 512;
  return std::max<std::int64_t>(std::lround(2 * std::sqrt(static_cast<double>(depth))), 32);
}

// A pass and the next one, which is on its way, take half of the second-level cache at most. An
// output of codes has no room for unfinished sums.
template <class T>
std::int64_t pass_limit(const Factors<T>& factors, std::int64_t depth, const Device& device) {
  if (kIsCode<T>) return INT32_MAX;
  if (factors.paired) return paired_pass_limit(device);
  return std::clamp<std::int64_t>(device.l2_bytes / 4 / (factors.gemm.tile_columns * sizeof(float)),
                                  1, longest_sum(factors.rounds_least, depth));
}

// The cells of a block fetch the rows below it, each a share as large as itself; or those of the
// last block fetch its own.
template <class T>
Stretch share_to_fetch(const T* block, std::int64_t stride, std::int64_t rows, Range columns,
                       bool is_last) {
  const std::int64_t bytes = rows * columns.size() * sizeof(T);
  return {block + rows * ((is_last ? 0 : stride) + columns.begin),
          bytes / std::int64_t{sizeof(float)}};
}

// A packed panel has a row of words for each word of a row, and then the notes of `Factors::pack`.
template <class T>
class GemmEngine final : public IEngineOf<T> {
 public:
  GemmEngine(std::unique_ptr<const ILoaderOf<T>> loader, const Factors<T>& factors,
             const Device& device)
      : factors_(factors),
        loader_(std::move(loader)),
        layout_(loader_->layout()),
        passes_(passes_for(layout_, factors, device)),
        depth_(passes_.back().first_step + passes_.back().depth),
        panels_(depth_ + factors.note_rows, layout_.weights.columns, factors.gemm.tile_columns,
                factors.gemm.lanes),
        weights_stay_((layout_.blocks > layout_.matrices || packs_late()) &&
                      panels_.matrix_floats() * sizeof(float) <= device.l2_bytes / 4),
        passes_first_(factors.paired && !factors.rows.is_woven && passes_.size() > 1 &&
                      2 * layout_.weights.columns < depth_ &&
                      layout_.block_rows * depth_ * sizeof(float) > device.l2_bytes / 4) {
    if (factors.paired) {
      balancer_.emplace(panels_, layout_.matrices, std::ssize(passes_), depth_, device);
      pass_floats_ = balancer_->balanced_floats(layout_.block_rows, passes_[0].depth);
    }
    if (!kIsCode<T> && layout_.gated) gating_.emplace(layout_, panels_, factors.paired, device);
    const bool needs_no_fetching = weights_stay_ || (kIsCode<T> && factors.gemm.tile_rows == 1);
    if (needs_no_fetching && passes_.size() == 1 && panels_.widest() == factors.gemm.tile_columns) {
      sweeper_ = PanelSweeper<T>::if_faster(
          splits() ? std::vector<Segment>{{0, depth_}} : passes_[0].segments, factors.gemm);
    }
  }

  Packing packing() const override {
    if (packs_late()) return {};
    return {message("{} {}, {}", factors_.format, layout_.format(), panels_.format()),
            balancer_ ? balancer_->packed_floats() : limits_offset(layout_.matrices),
            layout_.matrices * panels_.count()};
  }

  void begin_packing(const T* weights, float* packed) const override {
    if constexpr (!kIsCode<T>) {
      for (std::int64_t matrix = 0; balancer_ && matrix < layout_.matrices; ++matrix) {
        balancer_->choose_factors(matrix_in(weights, matrix), matrix, packed);
      }
    }
  }

  void pack(std::int64_t piece, const T* weights, float* packed) const override {
    const std::int64_t matrix = piece / panels_.count();
    const std::int64_t panel = piece % panels_.count();
    const std::int64_t width = panels_.width(panel);
    float* const to = packed + panels_.offset(matrix, panel);
    pack_panel(weights, matrix, panel, to);
    for (std::int64_t index = 0; balancer_ && index < std::ssize(passes_); ++index) {
      const Pass& pass = passes_[index];
      balancer_->balance({matrix, panel, index}, {pass.first_step, pass.first_step + pass.depth},
                         to + pass.first_step * width, packed);
    }
  }

  void end_packing(float* packed) const override {
    for (std::int64_t matrix = 0; splits() && matrix < layout_.matrices; ++matrix) {
      float* const limits = packed + limits_offset(matrix);
      std::fill_n(limits, kSplitLimitRows * depth_, std::bit_cast<float>(INT32_MAX));
      for (std::int64_t panel = 0; panel < panels_.count(); ++panel) {
        factors_.splitting.lower_limits(packed + panels_.offset(matrix, panel), depth_,
                                        panels_.width(panel), limits);
      }
    }
  }

  Grid grid() const override {
    const std::int64_t split = splits() ? split_words() + 2 * depth_ * panels_.widest() : 0;
    const std::int64_t copies = gating_        ? gating_->floats()
                                : packs_late() ? panels_.matrix_floats()
                                               : 0;
    return {layout_.blocks, panels_.count(),
            addressable(staging_offset() + (copies_offset() + split + copies) * sizeof(float)),
            sweeper_ || passes_first_ || packs_late() ? panels_.count() : 1};
  }

  std::optional<Reach> reach(std::int64_t block) const override { return loader_->reach(block); }

  void load(std::int64_t block, const DenseTensorsOf<T>& tensors,
            std::byte* scratch) const override {
    const float** const rows = rows_in<T>(scratch);
    auto* const staging = reinterpret_cast<float*>(scratch + staging_offset());
    LoadedRows& loaded = *new (scratch) LoadedRows(loader_->load(block, tensors, rows, staging));
    if (splits()) {
      const std::vector<Segment>& segments = passes_[0].segments;
      loaded.widened = !factors_.splitting.split(
          {rows, loaded.count, segments.data(), std::ssize(segments), depth_, factors_.flip,
           tensors.weights + limits_offset(loaded.matrix), staging + balanced_offset(0),
           layout_.weights.columns});
    }
    if (!kIsCode<T> && balancer_)
      loaded.factors = tensors.weights + balancer_->factor_offset(loaded.matrix);
    if (!kIsCode<T> && gating_) gate(tensors, scratch);
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensorsOf<T>& tensors,
               std::byte* scratch) const override {
    compute_together(block, {panel, panel + 1}, tensors, scratch);
  }

  void compute_together(std::int64_t block, Range panels, const DenseTensorsOf<T>& tensors,
                        std::byte* scratch) const override {
    LoadedRows& loaded = loaded_in<T>(scratch);
    if constexpr (!kIsCode<T>) {
      for (std::int64_t panel = panels.begin; packs_late() && panel < panels.end; ++panel)
        pack_panel(tensors.weights, loaded.matrix, panel,
                   copies_in(scratch) + panels_.offset(0, panel));
    }
    if (!kIsCode<T> && passes_first_) {
      compute_by_passes(block, panels, tensors, scratch);
    } else {
      if (!kIsCode<T> && balancer_ && !std::exchange(loaded.balanced, true))
        balance(passes_over(passes_, loaded.steps), scratch);
      compute_by_panels(block, sweep(panels, tensors, scratch), tensors, scratch);
    }
    const std::int64_t first = panels_.columns(panels.begin).begin;
    tensors.activate(loaded.to.from(0, first), loaded.count,
                     panels_.columns(panels.end - 1).end - first);
  }

 private:
  using LoadedRows = LoadedRowsOf<T>;

  // Of the weights.
  struct Part {
    std::int64_t panel;
    std::int64_t pass;
  };

  void pack_panel(const T* weights, std::int64_t matrix, std::int64_t panel, float* to) const {
    factors_.pack({.weights = panels_.slice(matrix_in(weights, matrix), panel),
                   .first_filter = matrix * layout_.weights.columns + panels_.columns(panel).begin,
                   .run = layout_.run,
                   .to = to,
                   .depth = depth_,
                   .width = panels_.width(panel)});
  }

  void gate(const DenseTensorsOf<T>& tensors, std::byte* scratch) const {
    const std::span rows(rows_in<T>(scratch), loaded_in<T>(scratch).count);
    if (balancer_) {
      const float*& factors = loaded_in<T>(scratch).factors;
      factors = gating_->gate_row(factors, tensors.gates, copies_in(scratch));
    } else if (gating_->is_in_weights()) {
      gating_->gate_weights(tensors.weights, tensors.gates, copies_in(scratch));
    } else {
      gating_->gate_rows(rows, tensors.gates, copies_in(scratch));
    }
  }

  void balance(Range passes, std::byte* scratch) const {
    const LoadedRows& loaded = loaded_in<T>(scratch);
    for (std::int64_t index = passes.begin; index < passes.end; ++index) {
      const Pass& pass = passes_[index];
      balancer_->balance({rows_in<T>(scratch), loaded.count, pass.segments.data(),
                          std::ssize(pass.segments), pass.depth, loaded.factors + pass.first_step,
                          balanced_in(scratch, index), loaded.may_pair});
    }
  }

  // Gives the panels that are left.
  Range sweep(Range panels, const DenseTensorsOf<T>& tensors, std::byte* scratch) const {
    const LoadedRows& loaded = loaded_in<T>(scratch);
    const std::int64_t width = panels_.widest();
    const Range whole{panels.begin, std::min(panels.end, layout_.weights.columns / width)};
    if (!sweeper_ || !sweeper_->takes(loaded.count) || whole.size() <= 0 || loaded.widened)
      return panels;
    const DestinationOf<T> to = loaded.to.from(0, whole.begin * width);
    sweeper_->multiply({.rows = rows_in<T>(scratch),
                        .row_count = loaded.count,
                        .panels = weights_in(tensors, scratch) + panels_.offset(0, whole.begin),
                        .columns = whole.size() * width,
                        .to = to,
                        .upcoming = to.from(factors_.gemm.tile_rows, 0).data,
                        .upcoming_stride = to.stride});
    return {whole.end, panels.end};
  }

  void compute_by_panels(std::int64_t block, Range panels, const DenseTensorsOf<T>& tensors,
                         std::byte* scratch) const {
    const Range passes = passes_over(passes_, loaded_in<T>(scratch).steps);
    for (std::int64_t panel = panels.begin; panel < panels.end; ++panel) {
      const Part after_all{(panel + 1) % panels_.count(), passes.begin};
      for (std::int64_t pass = passes.begin; pass < passes.end; ++pass) {
        multiply(block, {panel, pass}, pass + 1 < passes.end ? Part{panel, pass + 1} : after_all,
                 passes, tensors, scratch);
      }
    }
  }

  void compute_by_passes(std::int64_t block, Range panels, const DenseTensorsOf<T>& tensors,
                         std::byte* scratch) const {
    const Range passes = passes_over(passes_, loaded_in<T>(scratch).steps);
    for (std::int64_t pass = passes.begin; pass < passes.end; ++pass) {
      balance({pass, pass + 1}, scratch);
      const Part after_all{panels.begin, pass + 1 < passes.end ? pass + 1 : passes.begin};
      for (std::int64_t panel = panels.begin; panel < panels.end; ++panel) {
        multiply(block, {panel, pass}, panel + 1 < panels.end ? Part{panel + 1, pass} : after_all,
                 passes, tensors, scratch);
      }
    }
  }

  // Meanwhile fetches the `next` part.
  void multiply(std::int64_t block, Part part, Part next, Range passes,
                const DenseTensorsOf<T>& tensors, std::byte* scratch) const {
    const LoadedRows& loaded = loaded_in<T>(scratch);
    const Pass& pass = passes_[part.pass];
    const Range columns = panels_.columns(part.panel);
    const std::int64_t width = panels_.width(part.panel);
    const DestinationOf<T> to = loaded.to.from(0, columns.begin);
    const auto weights_of = [&](Part one) {
      return weights_in(tensors, scratch) + panels_.offset(0, one.panel) +
             passes_[one.pass].first_step * panels_.width(one.panel);
    };
    const auto share_of = [&](const T* rows, std::int64_t stride) {
      return share_to_fetch(rows, stride, loaded.count, columns, block == tensors.last_block);
    };
    const Stretch next_input =
        weights_stay_ && to.residual != nullptr
            ? share_of(loaded.to.residual, to.residual_stride)
            : Stretch{
                  packs_late() ? unpacked_after(loaded.matrix, part, tensors) : weights_of(next),
                  pass.depth * width};
    const float* const notes =
        balancer_ ? tensors.weights + balancer_->note_offset({loaded.matrix, part.panel, part.pass})
                  : weights_of({part.panel, 0}) + depth_ * width;
    const float* const balanced = balanced_in(scratch, part.pass);
    const bool copied = balancer_ || splits();
    const bool last = part.pass + 1 == passes.end;
    const Segment copy{0, pass.depth};
    const PanelProductOf<T> product{.rows = balancer_ ? &balanced : rows_in<T>(scratch),
                                    .row_count = loaded.count,
                                    .segments = copied ? &copy : pass.segments.data(),
                                    .segment_count = copied ? 1 : std::ssize(pass.segments),
                                    .depth = pass.depth,
                                    .panel = weights_of(part),
                                    .columns = columns.size(),
                                    .notes = notes,
                                    .upcoming = {next_input, share_of(loaded.to.data, to.stride)},
                                    .resumes = part.pass > passes.begin,
                                    .to = destination_of_pass(to, last)};
    if (kIsCode<T> && loaded.widened) {
      multiply_widened(product, width, scratch);
    } else {
      factors_.gemm.multiply(product);
    }
  }

  // The part's share of the next matrix, if that lies in one piece.
  const float* unpacked_after(std::int64_t matrix, Part part,
                              const DenseTensorsOf<T>& tensors) const {
    return tensors.weights + loader_->weight_offset(matrix + 1) + panels_.offset(0, part.panel) +
           passes_[part.pass].first_step * panels_.width(part.panel);
  }

  bool packs_late() const { return !kIsCode<T> && layout_.packs_late; }
  bool splits() const { return kIsCode<T> && factors_.splitting.split != nullptr; }
  // Those that rows are split by follow all panels.
  std::int64_t limits_offset(std::int64_t matrix) const {
    return layout_.matrices * panels_.matrix_floats() +
           (splits() ? matrix * kSplitLimitRows * depth_ : 0);
  }
  std::int64_t split_words() const {
    return round_up(layout_.block_rows * split_row_words(depth_), factors_.gemm.lanes);
  }

  void multiply_widened(PanelProductOf<T> product, std::int64_t width, std::byte* scratch) const {
    float* const panel = balanced_in(scratch, 0) + split_words();
    factors_.splitting.widen(product.panel, depth_ * width, panel);
    const Segment row{0, 2 * depth_};
    product.segments = &row;
    product.depth = row.length;
    product.panel = panel;
    factors_.widened.multiply(product);
  }

  const float* weights_in(const DenseTensorsOf<T>& tensors, std::byte* scratch) const {
    if (packs_late() || (gating_ && gating_->is_in_weights())) return copies_in(scratch);
    return tensors.weights + panels_.offset(loaded_in<T>(scratch).matrix, 0);
  }

  WeightMatrixOf<T> matrix_in(const T* weights, std::int64_t matrix) const {
    WeightMatrixOf<T> source = layout_.weights;
    source.data = weights + loader_->weight_offset(matrix);
    return source;
  }

  // After the row pointers come the loader's staging area, and the balanced rows of each pass or
  // the split rows and a widened panel, and then copies of what is gated or packed late.
  std::int64_t staging_offset() const {
    return round_up(sizeof(LoadedRows) + layout_.block_rows * sizeof(float*),
                    HostMemory::kAlignment);
  }
  std::int64_t balanced_offset(std::int64_t pass) const {
    return round_up(layout_.staging_floats, HostMemory::kAlignment / sizeof(float)) +
           pass * pass_floats_;
  }
  float* balanced_in(std::byte* scratch, std::int64_t pass) const {
    return reinterpret_cast<float*>(scratch + staging_offset()) +
           balanced_offset(passes_first_ ? 0 : pass);
  }
  std::int64_t copies_offset() const {
    return balanced_offset(!balancer_ ? 0 : passes_first_ ? 1 : std::ssize(passes_));
  }
  float* copies_in(std::byte* scratch) const {
    return reinterpret_cast<float*>(scratch + staging_offset()) + copies_offset();
  }

  Factors<T> factors_;
  std::unique_ptr<const ILoaderOf<T>> loader_;
  typename ILoaderOf<T>::Layout layout_;
  std::vector<Pass> passes_;
  std::int64_t depth_;  // In words.
  Panels panels_;
  std::optional<Balancer> balancer_;  // If the product is paired.
  std::int64_t pass_floats_ = 0;      // Of its balanced rows.
  std::optional<Gating> gating_;
  std::optional<PanelSweeper<T>> sweeper_;
  bool weights_stay_;  // In cache from block to block, so that they need no fetching.
  // The balanced rows would crowd the cache more than the sums do, so each pass meets all panels in
  // turn.
  bool passes_first_;
};

}  // namespace

template <class T>
BlockLimits block_limits(std::int64_t depth, const RowForm<T>& form, const Device& device) {
  // Woven rows are a copy, which should stay in the second-level cache. Measured on a Zen 3.
  if (form.is_woven) {
    const std::int64_t fitting = device.l2_bytes * 7 / 16 / (depth * sizeof(float));
    return {kBalancedGroup, std::clamp<std::int64_t>(fitting, 52, 120)};
  }
  // Measured on a Zen 4. With fewer rows the weights are read too often, and in shallow products
  // the work around a cell shows; with more, threads get too few cells.
  return {kernels<GemmKernels>(device.isa).tile_rows, depth < 64 ? 480 : depth < 1024 ? 120 : 60};
}

template BlockLimits block_limits(std::int64_t, const RowForm<float>&, const Device&);
template BlockLimits block_limits(std::int64_t, const RowForm<Code>&, const Device&);

Factors<float> float_factors(bool paired, const Device& device) {
  return {
      .format = paired ? "f32 paired" : "f32",
      .gemm = product_kernels(paired, device),
      .pack = [packer = kernels<PackKernels>(device.isa)](
                  const Panel<float>& panel) { packer.pack(panel.weights, panel.to, panel.width); },
      .paired = paired};
}

Factors<float> plain_factors(ConvolutionMethod wanted, const Device& device) {
  Factors<float> factors = float_factors(false, device);
  factors.rounds_least = wanted == ConvolutionMethod::GEMM;
  return factors;
}

template <class T>
std::vector<Pass> passes_for(const typename ILoaderOf<T>::Layout& layout, const Factors<T>& factors,
                             const Device& device) {
  return passes_of(layout.segments, pass_limit(factors, layout.weights.depth, device));
}

template std::vector<Pass> passes_for(const ILoader::Layout&, const Factors<float>&, const Device&);

template <class T>
std::unique_ptr<const IEngineOf<T>> make_gemm_engine(std::unique_ptr<const ILoaderOf<T>> loader,
                                                     const Factors<T>& factors,
                                                     const Device& device) {
  return std::make_unique<GemmEngine<T>>(std::move(loader), factors, device);
}

template std::unique_ptr<const IEngine> make_gemm_engine(std::unique_ptr<const ILoader>,
                                                         const Factors<float>&, const Device&);
template std::unique_ptr<const IEngineOf<Code>> make_gemm_engine(
    std::unique_ptr<const ILoaderOf<Code>>, const Factors<Code>&, const Device&);

}  // namespace weft::cpu
