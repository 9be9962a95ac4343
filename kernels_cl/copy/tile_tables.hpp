// What each work-item of copy_staged.cl reads and writes, for each shape of tile.
#pragma once

#include <array>

#include "kernels_cl/copy/tiling.hpp"

namespace weft::opencl {

struct TileTables {
  struct Chunk {
    std::int32_t offset;  // From the aligned address before the corner.
    std::uint32_t skews;  // A bit for each skew at which it is needed.
  };

  struct alignas(16) Word {
    static constexpr std::int32_t kNowhere = INT32_MIN;

    std::array<std::uint16_t, 4> picks{};  // Where each unit lies in local memory.
    std::int32_t offset = kNowhere;        // From the corner.
  };

  // Adds a shape that needs no more than `group` work-items.
  void add(const TileShape& shape, std::int64_t unit, std::int64_t group);

  // For each shape, those at the source's places.
  std::vector<Chunk> chunks;
  // For each shape and each skew within a word: one for each work-item, whose first unit is from
  // an incomplete word; a sector of none; and those at the output's places.
  std::vector<Word> words;
};

}  // namespace weft::opencl
