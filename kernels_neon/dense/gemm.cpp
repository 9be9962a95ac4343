#include "kernels_neon/dense/gemm.hpp"

#include <utility>

#include "kernels_neon/dense/code_table.hpp"
#include "kernels_neon/dense/gemm_scratch.hpp"
#include "kernels_neon/dense/sweep.hpp"

namespace weft::cpu {
namespace {

// The cells of a block fetch the rows below it, each a share as large as itself; or those of the
// last block fetch its own.
template <class T>
Stretch share_to_fetch(const T* block, std::int64_t stride, std::int64_t rows, Range columns,
                       bool is_last) {
  const std::int64_t bytes = rows * columns.size() * sizeof(T);
  return {block + rows * ((is_last ? 0 : stride) + columns.begin),
          bytes / std::int64_t{sizeof(float)}};
}

// Takes a loaded block through the panels and the passes.
template <class T>
class GemmEngine final : public IEngineOf<T> {
 public:
  GemmEngine(std::unique_ptr<const ILoaderOf<T>> loader, const Factors<T>& factors,
             const Device& device)
      : plan_(std::move(loader), factors, device), scratch_(plan_, device) {
    const bool needs_no_fetching =
        plan_.weights_stay || (kIsCode<T> && factors.gemm.tile_rows == 1);
    if (needs_no_fetching && plan_.passes.size() == 1 &&
        plan_.panels.widest() == factors.gemm.tile_columns) {
      sweeper_ = PanelSweeper<T>::if_faster(
          plan_.splits() ? std::vector<Segment>{{0, plan_.depth}} : plan_.passes[0].segments,
          factors.gemm);
    }
  }

  Packing packing() const override { return GemmPacker(plan_).packing(); }
  void begin_packing(const T* weights, float* packed) const override {
    GemmPacker(plan_).begin_packing(weights, packed);
  }
  void pack(std::int64_t piece, const T* weights, float* packed) const override {
    GemmPacker(plan_).pack(piece, weights, packed);
  }
  void end_packing(float* packed) const override { GemmPacker(plan_).end_packing(packed); }

  Grid grid() const override {
    const bool takes_all_panels = sweeper_ || plan_.passes_first || plan_.packs_late();
    return {plan_.layout.blocks, plan_.panels.count(), scratch_.bytes(),
            takes_all_panels ? plan_.panels.count() : 1};
  }

  std::optional<Reach> reach(std::int64_t block) const override {
    return plan_.loader->reach(block);
  }

  void load(std::int64_t block, const DenseTensorsOf<T>& tensors,
            std::byte* scratch) const override {
    scratch_.load(block, tensors, scratch);
  }

  void compute(std::int64_t block, std::int64_t panel, const DenseTensorsOf<T>& tensors,
               std::byte* scratch) const override {
    compute_together(block, {panel, panel + 1}, tensors, scratch);
  }

  void compute_together(std::int64_t block, Range panels, const DenseTensorsOf<T>& tensors,
                        std::byte* scratch) const override {
    LoadedRows& loaded = loaded_in<T>(scratch);
    if constexpr (!kIsCode<T>) {
      if (plan_.packs_late()) scratch_.pack_late(panels, tensors.weights, scratch);
    }
    if (!kIsCode<T> && plan_.passes_first) {
      compute_by_passes(block, panels, tensors, scratch);
    } else {
      if (!kIsCode<T> && plan_.balancer && !std::exchange(loaded.balanced, true))
        scratch_.balance(passes_over(plan_.passes, loaded.steps), scratch);
      compute_by_panels(block, sweep(panels, tensors, scratch), tensors, scratch);
    }
    const std::int64_t first = plan_.panels.columns(panels.begin).begin;
    tensors.activate(loaded.to.from(0, first), loaded.count,
                     plan_.panels.columns(panels.end - 1).end - first);
  }

 private:
  using LoadedRows = LoadedRowsOf<T>;

  // Of the weights.
  struct Part {
    std::int64_t panel;
    std::int64_t pass;
  };

  // Gives the panels that are left.
  Range sweep(Range panels, const DenseTensorsOf<T>& tensors, std::byte* scratch) const {
    const LoadedRows& loaded = loaded_in<T>(scratch);
    const std::int64_t width = plan_.panels.widest();
    const Range whole{panels.begin, std::min(panels.end, plan_.layout.weights.columns / width)};
    if (!sweeper_ || !sweeper_->takes(loaded.count) || whole.size() <= 0 || loaded.widened)
      return panels;
    const DestinationOf<T> to = loaded.to.from(0, whole.begin * width);
    sweeper_->multiply(
        {.rows = rows_in<T>(scratch),
         .row_count = loaded.count,
         .panels = scratch_.weights_in(tensors, scratch) + plan_.panels.offset(0, whole.begin),
         .columns = whole.size() * width,
         .to = to,
         .upcoming = to.from(plan_.factors.gemm.tile_rows, 0).data,
         .upcoming_stride = to.stride});
    return {whole.end, panels.end};
  }

  void compute_by_panels(std::int64_t block, Range panels, const DenseTensorsOf<T>& tensors,
                         std::byte* scratch) const {
    const Range passes = passes_over(plan_.passes, loaded_in<T>(scratch).steps);
    for (std::int64_t panel = panels.begin; panel < panels.end; ++panel) {
      const Part after_all{(panel + 1) % plan_.panels.count(), passes.begin};
      for (std::int64_t pass = passes.begin; pass < passes.end; ++pass) {
        multiply(block, {panel, pass}, pass + 1 < passes.end ? Part{panel, pass + 1} : after_all,
                 passes, tensors, scratch);
      }
    }
  }

  void compute_by_passes(std::int64_t block, Range panels, const DenseTensorsOf<T>& tensors,
                         std::byte* scratch) const {
    const Range passes = passes_over(plan_.passes, loaded_in<T>(scratch).steps);
    for (std::int64_t pass = passes.begin; pass < passes.end; ++pass) {
      scratch_.balance({pass, pass + 1}, scratch);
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
    const Pass& pass = plan_.passes[part.pass];
    const Range columns = plan_.panels.columns(part.panel);
    const std::int64_t width = plan_.panels.width(part.panel);
    const DestinationOf<T> to = loaded.to.from(0, columns.begin);
    const auto weights_of = [&](Part one) {
      return scratch_.weights_in(tensors, scratch) + plan_.panels.offset(0, one.panel) +
             plan_.passes[one.pass].first_step * plan_.panels.width(one.panel);
    };
    const auto share_of = [&](const T* rows, std::int64_t stride) {
      return share_to_fetch(rows, stride, loaded.count, columns, block == tensors.last_block);
    };
    const Stretch next_input =
        plan_.weights_stay && to.residual != nullptr
            ? share_of(loaded.to.residual, to.residual_stride)
            : Stretch{plan_.packs_late() ? unpacked_after(loaded.matrix, part, tensors)
                                         : weights_of(next),
                      pass.depth * width};
    const float* const notes =
        plan_.balancer
            ? tensors.weights + plan_.balancer->note_offset({loaded.matrix, part.panel, part.pass})
            : weights_of({part.panel, 0}) + plan_.depth * width;
    const float* const balanced = scratch_.balanced_in(scratch, part.pass);
    const bool copied = plan_.balancer || plan_.splits();
    const bool last = part.pass + 1 == passes.end;
    const Segment copy{0, pass.depth};
    const PanelProductOf<T> product{.rows = plan_.balancer ? &balanced : rows_in<T>(scratch),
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
      plan_.factors.gemm.multiply(product);
    }
  }

  // The part's share of the next matrix, if that lies in one piece.
  const float* unpacked_after(std::int64_t matrix, Part part,
                              const DenseTensorsOf<T>& tensors) const {
    return tensors.weights + plan_.loader->weight_offset(matrix + 1) +
           plan_.panels.offset(0, part.panel) +
           plan_.passes[part.pass].first_step * plan_.panels.width(part.panel);
  }

  void multiply_widened(PanelProductOf<T> product, std::int64_t width, std::byte* scratch) const {
    float* const panel = scratch_.widened_panel_in(scratch);
    plan_.factors.splitting.widen(product.panel, plan_.depth * width, panel);
    const Segment row{0, 2 * plan_.depth};
    product.segments = &row;
    product.depth = row.length;
    product.panel = panel;
    plan_.factors.widened.multiply(product);
  }

  GemmPlan<T> plan_;
  GemmScratch<T> scratch_;
  std::optional<PanelSweeper<T>> sweeper_;
};

}  // namespace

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
