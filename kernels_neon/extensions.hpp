// From the extensions of an instruction set to their kernels; see dispatch.hpp.
//
// The few files that use an extension are compiled once more with it, and with WEFT_EXTENSION set
// to its name. They share their namespace with the plain build, so they may emit no inline or
// template code at all that another object could see.
#pragma once

#include <optional>

#include <weft/cpu_target.hpp>

#include "kernels_neon/built_isas.hpp"
#include "kernels_neon/extended_table.hpp"

namespace weft::cpu {

// Nothing unless the device has the extension.
template <class Table, Extension extension>
std::optional<Table> extended_kernels(const Device& device) {
  if (!device.has(extension)) return std::nullopt;
  if constexpr (is_built(Isa::NEON, extension)) {
    if (device.isa == Isa::NEON) return extended_kernels_for<Table, Isa::NEON, extension>();
  }
  if constexpr (is_built(Isa::AVX2, extension)) {
    if (device.isa == Isa::AVX2) return extended_kernels_for<Table, Isa::AVX2, extension>();
  }
  if constexpr (is_built(Isa::AVX512, extension)) {
    if (device.isa == Isa::AVX512) return extended_kernels_for<Table, Isa::AVX512, extension>();
  }
  return std::nullopt;
}

// Those of the first of these extensions that the device has.
template <class Table, Extension... extensions>
std::optional<Table> first_extended_kernels(const Device& device) {
  std::optional<Table> found;
  ((found = found ? found : extended_kernels<Table, extensions>(device)), ...);
  return found;
}

}  // namespace weft::cpu
