#pragma once

#include <weft/isa.hpp>

namespace weft::cpu {

// The kernels of one family as compiled for `isa`; see dispatch.hpp.
template <class Table, Isa isa>
Table kernels_for();

}  // namespace weft::cpu
