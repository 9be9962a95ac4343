// The intrinsics take longer to parse than most kernel files take to compile.
#include "kernels_neon/simd/simd.hpp"
