// From an instruction set to its kernels.
//
// A family declares a `Table`: a struct of function pointers and tile sizes. Its `*_kernels.cpp` is
// compiled once per instruction set, and specialises `kernels_for<Table, kIsa>`. Such a file must
// leave no inline or template code outside its own namespace, because the linker may keep the
// AVX-512 copy for everyone; `scripts/check_isa_symbols.py` holds it to that.
#pragma once

#include <weft/cpu_target.hpp>

#include "kernels_neon/kernel_table.hpp"

namespace weft::cpu {

template <class Table>
Table kernels([[maybe_unused]] Isa isa) {
#if defined(__aarch64__)
  return kernels_for<Table, Isa::NEON>();
#else
#if defined(__x86_64__)
  if (isa == Isa::AVX512) return kernels_for<Table, Isa::AVX512>();
  if (isa == Isa::AVX2) return kernels_for<Table, Isa::AVX2>();
#endif
  return kernels_for<Table, Isa::PORTABLE>();
#endif
}

}  // namespace weft::cpu
