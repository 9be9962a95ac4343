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
class Sweeper {
 public:
  // Nothing unless that is faster for rows of these segments. Measured on a Zen 3.
  static std::optional<Sweeper> if_faster(std::span<const Segment> segments,
                                          const GemmKernelsOf<T>& gemm) {
    constexpr std::int64_t kMostFloats = 64;
    if (gemm.sweep == nullptr) return std::nullopt;
    Sweeper sweeper(segments, gemm);
    const bool suits_steps = gemm.step > 1 || std::ranges::all_of(segments, [&](Segment segment) {
                               return segment.length < 2 * gemm.run;
                             });
    const bool pays = sweeper.depth_ > 0 && (kIsCode<T> || sweeper.depth_ <= kMostFloats) &&
                      (sweeper.has_whole_runs_ || suits_steps);
    return pays ? std::optional(std::move(sweeper)) : std::nullopt;
  }

  // Whether the last tile would repeat only a small share of the rows.
  bool takes(std::int64_t rows) const { return round_up(rows, gemm_.tile_rows) <= rows * 17 / 16; }

  void multiply(std::span<const float* const> rows, const float* panels, std::int64_t columns,
                const DestinationOf<T>& to) const {
    gemm_.sweep({.rows = rows.data(),
                 .row_count = std::ssize(rows),
                 .offsets = offsets_.data(),
                 .offsets_end = offsets_.data() + offsets_.size(),
                 .has_whole_runs = has_whole_runs_,
                 .depth = depth_,
                 .panels = panels,
                 .columns = columns,
                 .to = to});
  }

 private:
  Sweeper(std::span<const Segment> segments, const GemmKernelsOf<T>& gemm)
      : gemm_(gemm), has_whole_runs_(std::ranges::all_of(segments, [&](Segment segment) {
          return segment.length % gemm.run == 0;
        })) {
    for (const auto [offset, length] : segments) {
      depth_ += length;
      for (std::int64_t at = 0; at < length; at += has_whole_runs_ ? gemm.run : gemm.step)
        offsets_.push_back(offset + at);
    }
  }

  GemmKernelsOf<T> gemm_;
  bool has_whole_runs_;
  std::int64_t depth_ = 0;
  std::vector<std::int64_t> offsets_;
};

}  // namespace weft::cpu
