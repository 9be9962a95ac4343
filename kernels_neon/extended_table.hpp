#pragma once

#include <weft/isa.hpp>

namespace weft::cpu {

// The kernels of one family as compiled for `isa` with `extension`; see extensions.hpp.
template <class Table, Isa isa, Extension extension>
Table extended_kernels_for();

}  // namespace weft::cpu
