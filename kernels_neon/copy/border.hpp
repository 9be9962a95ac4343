// Small moves that a large one does along with its rows.
#pragma once

#include <span>

#include "kernels_neon/copy/forms.hpp"

namespace weft::cpu {

// What `move` does for one row of `leader`, if it repeats that for each index of `outer`.
std::optional<Move> share_of_row(const Move& leader, std::span<const Loop> outer, Move move);

// The form for the first of `moves`, if one shuffle can do a whole row of it along with what the
// others add to that row. Those are then removed. The form must not be cut.
std::optional<Form> take_bordered_cell(std::vector<Move>& moves, const CopyKernels& kernels,
                                       std::uint64_t fill);

// Removes from `moves`, after the first, those that are a few units for each row of `leader`, which
// is its first loop, and returns them as a border.
Border take_border(const Move& leader, std::vector<Move>& moves, std::uint64_t fill);

}  // namespace weft::cpu
