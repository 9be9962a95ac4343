// The tiles at an image's right and lower edges may lack outputs, and then need fewer positions.
#pragma once

#include <array>

#include "kernels_neon/dense/winograd_tiles.hpp"

namespace weft::cpu {

class WinogradEdges {
 public:
  // In this order, the tiles that need any one position are adjacent.
  enum Kind : std::uint8_t { kRight, kInner, kLower, kCorner, kKinds };
  // Where each kind starts among the tiles of a block, and where the last one ends.
  using Starts = std::array<std::int64_t, kKinds + 1>;

  // A dilated convolution has edges of several sizes, which are left whole.
  WinogradEdges(const WinogradForm& form, const ConvGeometry& conv)
      : form_(form), output_(conv.window.output), dilated_(conv.window.dilation[kPixels] > 1) {}

  Kind kind_of(const WinogradTiles::Corner& corner) const {
    const bool right = corner.pixel + form_.outputs > output_[kPixels];
    if (corner.line + form_.outputs > output_[kLines]) return right ? kCorner : kLower;
    return right ? kRight : kInner;
  }

  Range tiles_at(std::int64_t y, std::int64_t x, const Starts& starts) const {
    const bool right = edge_needs(kPixels, x);
    const bool lower = edge_needs(kLines, y);
    return {starts[right ? kRight : kInner], starts[!lower ? kLower : right ? kKinds : kCorner]};
  }

  // The share of all tiles' positions that is needed.
  double live_share() const { return live_share(kLines) * live_share(kPixels); }

 private:
  bool edge_needs(int axis, std::int64_t position) const {
    return dilated_ || form_.needs(position, (output_[axis] - 1) % form_.outputs + 1);
  }

  double live_share(int axis) const {
    double spared = 0;
    for (std::int64_t position = 0; position < form_.span; ++position)
      spared += edge_needs(axis, position) ? 0 : 1;
    return 1 - spared / static_cast<double>(ceil_div(output_[axis], form_.outputs) * form_.span);
  }

  WinogradForm form_;
  Shape output_;
  bool dilated_;
};

}  // namespace weft::cpu
