// Packs weights into a panel of narrow elements.
#pragma once

#include <cstring>

#include "kernels_neon/dense/factors.hpp"

namespace weft::cpu {

template <class Element>
class NarrowPanel {
 public:
  // Starts as zeros.
  template <class T>
  NarrowPanel(const Panel<T>& panel, const DotStep& dot, std::int64_t lanes)
      : to_(reinterpret_cast<std::byte*>(panel.to)),
        width_(panel.width),
        granule_(dot.elements),
        step_(dot.adjacent),
        lanes_(dot.splits_words ? lanes : 1) {
    std::memset(to_, 0, panel.depth * panel.width * sizeof(float));
  }

  // Writes `value_of(weight)` for each weight of one column, tap by tap.
  template <class T, class ValueOf>
  void write(const Panel<T>& panel, std::int64_t column, const ValueOf& value_of) const {
    const WeightMatrixOf<T> weights = panel.weights;
    const std::int64_t channels = weights.depth / weights.taps;
    const std::int64_t stride = weights.taps * weights.depth_stride;
    const NarrowPanel own = from(column);
    std::int64_t step = 0;
    std::int64_t left_in_run = panel.run;
    for (std::int64_t tap = 0; tap < weights.taps; ++tap) {
      const T* next = weights.data + column * weights.column_stride + tap * weights.depth_stride;
      for (std::int64_t channel = 0; channel < channels; ++channel, next += stride) {
        T weight;
        std::memcpy(&weight, next, sizeof weight);
        own.set(step++, value_of(weight));
        if (--left_in_run > 0) continue;
        left_in_run = panel.run;
        step = round_up(step, own.granule_);
      }
    }
  }

  // The panel from this column on.
  NarrowPanel from(std::int64_t column) const {
    NarrowPanel part = *this;
    part.to_ += (column / lanes_ * lanes_ * step_ + column % lanes_) * sizeof(Element);
    return part;
  }

  // In the first column.
  void set(std::int64_t step, Element value) const {
    const std::int64_t within = step & (step_ - 1);
    std::memcpy(to_ + ((step - within) * width_ + within * lanes_) * sizeof value, &value,
                sizeof value);
  }

 private:
  std::byte* to_;
  std::int64_t width_;
  std::int64_t granule_;  // Of a run.
  std::int64_t step_;     // A power of two.
  std::int64_t lanes_;    // How many columns take turns within a step.
};

}  // namespace weft::cpu
