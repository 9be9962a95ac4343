#pragma once

#include <weft/cpu_target.hpp>

namespace weft::cpu {

// The least and then the greatest element of one float32 tensor, in one pass over it.
Selection select_bounds(Signature signature, const Device& device);

}  // namespace weft::cpu
