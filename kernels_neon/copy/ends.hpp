// Borders, and the few steps that whole tiles leave over, as a look-up at each end of a row.
#pragma once

#include "kernels_neon/copy/forms.hpp"

namespace weft::cpu {

// The ends for `form`, which is the first of `moves`, if they can do all of its borders. Those are
// then removed, and the row is shortened by the steps that the tail does.
std::optional<Border> take_ends(Form& form, std::vector<Move>& moves, std::uint64_t fill);

// The same without borders; it may be empty.
Border take_tail(Form& form);

}  // namespace weft::cpu
