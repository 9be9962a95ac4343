// Scalar conversions of the 16-bit floats. Narrowing rounds to nearest, ties to even.
#pragma once

#include <weft/data_type.hpp>

namespace weft {

float to_float(Half value);
float to_float(BFloat16 value);
Half to_half(float value);
BFloat16 to_bfloat16(float value);

}  // namespace weft
