// Small moves that a large one does along with its rows.
#pragma once

#include "compute/copy/move.hpp"
#include "kernels_neon/copy/kernels.hpp"

namespace weft::cpu {

// Removes from `moves`, after the first, those that are a few units for each row of `leader`, which
// is its first loop, and returns them as a border.
Border take_border(const Move& leader, std::vector<Move>& moves, std::uint64_t fill);

}  // namespace weft::cpu
