// How the dense engines cut their columns into panels and their rows into blocks.
#pragma once

#include <algorithm>

#include "compute/arithmetic.hpp"
#include "compute/message.hpp"
#include "kernels_neon/dense/pack_kernels.hpp"

namespace weft::cpu {

// A stack of packed matrices, [matrix][panel][depth][column]. Panels are nearly equal in width.
class Panels {
 public:
  Panels(std::int64_t depth, std::int64_t columns, std::int64_t limit, std::int64_t lanes)
      : depth_(depth),
        columns_(columns),
        padded_(round_up(columns, lanes)),
        width_(round_up(ceil_div(columns, ceil_div(columns, limit)), lanes)),
        count_(ceil_div(columns, width_)) {}

  std::string format() const {
    return message("{} x {} padded to {}, in panels of {}", depth_, columns_, padded_, width_);
  }
  std::int64_t count() const { return count_; }
  std::int64_t widest() const { return width_; }
  std::int64_t matrix_floats() const { return depth_ * padded_; }

  Range columns(std::int64_t panel) const {
    return {panel * width_, std::min((panel + 1) * width_, columns_)};
  }
  // With its padding.
  std::int64_t width(std::int64_t panel) const {
    return std::min(width_, padded_ - panel * width_);
  }
  std::int64_t offset(std::int64_t matrix, std::int64_t panel) const {
    return matrix * matrix_floats() + panel * width_ * depth_;
  }
  // The columns of `weights` that belong to `panel`.
  template <class T>
  WeightMatrixOf<T> slice(WeightMatrixOf<T> weights, std::int64_t panel) const {
    weights.data += columns(panel).begin * weights.column_stride;
    weights.columns = columns(panel).size();
    return weights;
  }

 private:
  std::int64_t depth_;
  std::int64_t columns_;
  std::int64_t padded_;
  std::int64_t width_;
  std::int64_t count_;
};

// Rows come in runs that no block may cross. Each run is cut into nearly equal blocks of whole
// granules, and of at most `limit` rows unless one granule is more.
class RowBlocks {
 public:
  RowBlocks(std::int64_t runs, std::int64_t run, std::int64_t granule, std::int64_t limit)
      : runs_(runs),
        run_(run),
        granule_(granule),
        granules_(ceil_div(run, granule)),
        pieces_(ceil_div(granules_, std::max<std::int64_t>(limit / granule, 1))) {}

  // With one more block where that lets two threads meet in the middle. A lone block stays whole,
  // and is shared by its panels, unless `cuts_lone_block`.
  RowBlocks in_halves(bool cuts_lone_block = false) const {
    RowBlocks even = *this;
    if (count() % 2 == 1 && (pieces_ > 1 || cuts_lone_block) && pieces_ < granules_) ++even.pieces_;
    return even;
  }

  std::int64_t count() const { return runs_ * pieces_; }
  std::int64_t largest() const { return std::min(ceil_div(granules_, pieces_) * granule_, run_); }

  Range operator[](std::int64_t block) const {
    const std::int64_t start = block / pieces_ * run_;
    const Range granules = piece_of(granules_, pieces_, block % pieces_);
    return {start + granules.begin * granule_, start + std::min(granules.end * granule_, run_)};
  }

 private:
  std::int64_t runs_;
  std::int64_t run_;
  std::int64_t granule_;
  std::int64_t granules_;
  std::int64_t pieces_;
};

}  // namespace weft::cpu
