#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "compute/arithmetic.hpp"
#include "kernels_neon/dense/gemm_kernels.hpp"

namespace weft::cpu {

// Multiplies a block of rows by several panels at once; see sweep_tile.hpp.
template <class T>
class PanelSweeper {
 public:
  // Nothing unless that is faster for rows of these segments. Measured on a Zen 3.
  static std::optional<PanelSweeper> if_faster(std::span<const Segment> segments,
                                               const GemmKernelsOf<T>& gemm) {
    constexpr std::int64_t kMostFloats = 64;
    if (gemm.sweep == nullptr) return std::nullopt;
    PanelSweeper sweeper(segments, gemm);
    const bool suits_steps =
        gemm.has_long_steps || std::ranges::all_of(segments, [&](Segment segment) {
          return segment.length < 2 * gemm.run;
        });
    const bool pays = sweeper.depth_ > 0 && (kIsCode<T> || sweeper.depth_ <= kMostFloats) &&
                      (sweeper.has_whole_runs_ || suits_steps);
    return pays ? std::optional(std::move(sweeper)) : std::nullopt;
  }

  // Whether the last tile would repeat only a small share of the rows.
  bool takes(std::int64_t rows) const { return round_up(rows, gemm_.tile_rows) <= rows * 17 / 16; }

  // From now on, each of this many panels meets words that lie `distance` further on in the rows.
  void stagger(std::int64_t panels, std::int64_t distance) {
    offsets_apart_ = offset_count_;
    for (std::int64_t index = 0; index < (panels - 1) * offset_count_; ++index)
      offsets_.push_back(offsets_[index] + distance);
  }

  // Fills in what follows from the segments.
  void multiply(SweepOf<T>&& product) const {
    product.offsets = offsets_.data();
    product.offset_count = offset_count_;
    product.offsets_apart = offsets_apart_;
    product.has_whole_runs = has_whole_runs_;
    product.depth = depth_;
    gemm_.sweep(product);
  }

 private:
  PanelSweeper(std::span<const Segment> segments, const GemmKernelsOf<T>& gemm)
      : gemm_(gemm), has_whole_runs_(std::ranges::all_of(segments, [&](Segment segment) {
          return segment.length % gemm.run == 0;
        })) {
    for (const auto [offset, length] : segments) {
      depth_ += length;
      for (std::int64_t at = 0; at < length; at += has_whole_runs_ ? gemm.run : gemm.step)
        offsets_.push_back(offset + at);
    }
    offset_count_ = std::ssize(offsets_);
  }

  GemmKernelsOf<T> gemm_;
  bool has_whole_runs_;
  std::int64_t depth_ = 0;
  std::vector<std::int64_t> offsets_;
  std::int64_t offset_count_;
  std::int64_t offsets_apart_ = 0;
};

}  // namespace weft::cpu
