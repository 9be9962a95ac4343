// From an instruction set to its kernels.
//
// A family declares a `Table`: a struct of function pointers and tile sizes. Its `*_kernels.cpp` is
// compiled once per instruction set, and specialises `kernels_for<Table, kIsa>`. Such a file must
// leave no inline or template code outside its own namespace, because the linker may keep the
// AVX-512 copy for everyone; `scripts/check_isa_symbols.py` holds it to that.
#pragma once

#include <weft/cpu_target.hpp>

#include "kernels_neon/built_isas.hpp"
#include "kernels_neon/kernel_table.hpp"

namespace weft::cpu {

template <class Table>
Table kernels([[maybe_unused]] Isa isa) {
  if constexpr (is_built(Isa::AVX512)) {
    if (isa == Isa::AVX512) return kernels_for<Table, Isa::AVX512>();
  }
  if constexpr (is_built(Isa::AVX2)) {
    if (isa == Isa::AVX2) return kernels_for<Table, Isa::AVX2>();
  }
  return kernels_for<Table, kBaselineIsa>();
}

}  // namespace weft::cpu
