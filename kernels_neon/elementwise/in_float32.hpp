// Lets a kernel that is written for float32 take float16 and bfloat16.
#pragma once

#include <functional>

#include <weft/cpu_target.hpp>

namespace weft::cpu {

bool has_narrow_floats(const Signature& signature);

// Constants are widened once. Other narrow inputs, and the one output, pass whole through scratch.
Selection select_in_float32(Signature signature, Isa isa,
                            const std::function<Selection(Signature)>& select_wide);

}  // namespace weft::cpu
