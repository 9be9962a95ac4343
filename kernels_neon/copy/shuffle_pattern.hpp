// From a few small moves to the windows, indices and masks of a shuffle.
#pragma once

#include "kernels_neon/copy/forms.hpp"

namespace weft::cpu {

// Where one lane is read and written.
struct Lane {
  std::int64_t from;  // For a fill, back from the end of the windows.
  std::int64_t to;
  bool fills;
};

std::vector<Lane> lanes_of(const std::vector<Move>& parts, std::int64_t lane_bytes);

// On which side a loop must have the shorter stride to count as nested in another.
enum class Nesting : std::uint8_t { EITHER_SIDE, IN_OUTPUT, IN_SOURCE };

// `move` with loop `row` first, and within each step of that the loops that have shorter strides.
Form nested_in(const Move& move, std::size_t row, Nesting nesting);

// Gives `form` the kernel that does `parts`, which are `steps` of its row, in one shuffle. False if
// there is none. The parts' offsets count from the first step, and hold whole lanes.
bool set_shuffle(Form& form, const Shuffle& shuffle, const std::vector<Move>& parts,
                 std::int64_t steps, std::uint64_t fill = 0);

}  // namespace weft::cpu
