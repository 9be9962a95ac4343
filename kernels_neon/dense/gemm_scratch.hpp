// What a thread holds of a matrix product: a block of rows in the form that the tile takes, and the
// weights that they meet, if those are gated or packed late.
#pragma once

#include <new>
#include <utility>

#include "compute/addressable.hpp"
#include "compute/host_memory.hpp"
#include "kernels_neon/dense/gating.hpp"
#include "kernels_neon/dense/gemm_packer.hpp"

namespace weft::cpu {

// After the row pointers come the loader's staging area; the balanced rows of each pass, or the
// split rows and a widened panel; and then copies of what is gated or packed late.
template <class T>
class GemmScratch {
 public:
  GemmScratch(const GemmPlan<T>& plan, const Device& device) : plan_(plan) {
    const std::int64_t rows = plan.layout.block_rows;
    if (!kIsCode<T> && plan.layout.gated)
      gating_.emplace(plan.layout, plan.panels, plan.factors.paired, device);
    take(sizeof(LoadedRowsOf<T>) + rows * sizeof(float*));
    staging_ = take_floats(plan.layout.staging_floats);
    if (plan.balancer) {
      const std::int64_t floats = plan.balancer->balanced_floats(rows, plan.passes[0].depth);
      pass_floats_ = plan.passes_first ? 0 : floats;
      rows_ = take_floats(plan.passes_first ? floats : floats * std::ssize(plan.passes));
    } else if (plan.splits()) {
      rows_ = take_floats(rows * split_row_words(plan.depth));
      widened_ = take_floats(2 * plan.depth * plan.panels.widest());
    }
    copies_ = take_floats(gating_             ? gating_->floats()
                          : plan.packs_late() ? plan.panels.matrix_floats()
                                              : 0);
  }

  std::size_t bytes() const { return addressable(bytes_); }

  // Rows are balanced later, when they are first needed.
  void load(std::int64_t block, const DenseTensorsOf<T>& tensors, std::byte* scratch) const {
    LoadedRowsOf<T>& loaded = *new (scratch) LoadedRowsOf<T>(
        plan_.loader->load(block, tensors, rows_in<T>(scratch), floats_at(scratch + staging_)));
    if constexpr (kIsCode<T>) {
      if (plan_.splits()) split(tensors.weights, scratch);
    } else {
      if (plan_.balancer)
        loaded.factors = tensors.weights + plan_.balancer->factor_offset(loaded.matrix);
      if (gating_) gate(tensors, scratch);
    }
  }

  void balance(Range passes, std::byte* scratch) const {
    const LoadedRowsOf<T>& loaded = loaded_in<T>(scratch);
    for (std::int64_t index = passes.begin; index < passes.end; ++index) {
      const Pass& pass = plan_.passes[index];
      plan_.balancer->balance({rows_in<T>(scratch), loaded.count, pass.segments.data(),
                               std::ssize(pass.segments), pass.depth,
                               loaded.factors + pass.first_step, balanced_in(scratch, index),
                               loaded.may_pair});
    }
  }

  void pack_late(Range panels, const T* weights, std::byte* scratch) const {
    for (std::int64_t panel = panels.begin; panel < panels.end; ++panel) {
      GemmPacker(plan_).pack_panel(weights, loaded_in<T>(scratch).matrix, panel,
                                   floats_at(scratch + copies_) + plan_.panels.offset(0, panel));
    }
  }

  // The packed matrix that the loaded rows meet.
  const float* weights_in(const DenseTensorsOf<T>& tensors, std::byte* scratch) const {
    if (plan_.packs_late() || (!kIsCode<T> && gating_ && gating_->is_in_weights()))
      return floats_at(scratch + copies_);
    return tensors.weights + plan_.panels.offset(loaded_in<T>(scratch).matrix, 0);
  }

  float* balanced_in(std::byte* scratch, std::int64_t pass) const {
    return floats_at(scratch + rows_) + pass * pass_floats_;
  }

  float* widened_panel_in(std::byte* scratch) const { return floats_at(scratch + widened_); }

 private:
  static float* floats_at(std::byte* place) { return reinterpret_cast<float*>(place); }

  std::int64_t take(std::int64_t bytes) {
    return std::exchange(bytes_, bytes_ + round_up(bytes, HostMemory::kAlignment));
  }
  std::int64_t take_floats(std::int64_t count) { return take(count * sizeof(float)); }

  void split(const float* packed, std::byte* scratch) const {
    LoadedRowsOf<T>& loaded = loaded_in<T>(scratch);
    const std::vector<Segment>& segments = plan_.passes[0].segments;
    loaded.widened = !plan_.factors.splitting.split(
        {rows_in<T>(scratch), loaded.count, segments.data(), std::ssize(segments), plan_.depth,
         plan_.factors.flip, packed + GemmPacker(plan_).limits_offset(loaded.matrix),
         floats_at(scratch + rows_), plan_.layout.weights.columns});
  }

  void gate(const DenseTensorsOf<T>& tensors, std::byte* scratch) const {
    const std::span rows(rows_in<T>(scratch), loaded_in<T>(scratch).count);
    float* const copies = floats_at(scratch + copies_);
    if (plan_.balancer) {
      const float*& factors = loaded_in<T>(scratch).factors;
      factors = gating_->gate_row(factors, tensors.gates, copies);
    } else if (gating_->is_in_weights()) {
      gating_->gate_weights(tensors.weights, tensors.gates, copies);
    } else {
      gating_->gate_rows(rows, tensors.gates, copies);
    }
  }

  const GemmPlan<T>& plan_;
  std::optional<Gating> gating_;
  std::int64_t bytes_ = 0;
  // Where each area starts, in bytes.
  std::int64_t staging_;
  std::int64_t rows_ = 0;
  std::int64_t widened_ = 0;
  std::int64_t copies_;
  std::int64_t pass_floats_ = 0;  // From the balanced rows of one pass to those of the next.
};

}  // namespace weft::cpu
