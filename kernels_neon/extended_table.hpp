#pragma once

#include <weft/isa.hpp>

namespace weft::cpu {

// The kernels of one family as compiled for `isa` with `extension`; see extensions.hpp.
template <class Table, Isa isa, Extension extension>
Table extended_kernels_for();

}  // namespace weft::cpu

// What a file that is compiled both with and without extensions specialises.
#if defined(WEFT_EXTENSION)
#define WEFT_KERNELS_FOR(Table) \
  extended_kernels_for<Table, WEFT_ISA::kIsa, Extension::WEFT_EXTENSION>
#else
#define WEFT_KERNELS_FOR(Table) kernels_for<Table, WEFT_ISA::kIsa>
#endif
