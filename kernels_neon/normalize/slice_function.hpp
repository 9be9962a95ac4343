// Runs a float32 kernel over blocks of a tensor's slices. Narrower floats, and blocks that are too
// thin for vectors, pass through scratch.
#pragma once

#include <functional>

#include <weft/cpu_target.hpp>

#include "kernels_neon/normalize/slice_kernels.hpp"

namespace weft::cpu {

struct SliceKernel {
  std::string name;
  std::function<void(const SliceBlock&)> along_rows;
  std::function<void(const SliceBlock&)> down_columns;
  std::int64_t margin = 0;  // Working floats per row beyond its length; zero asks for no work area.
};

Selection select_slices(SliceKernel kernel, std::int64_t axis, Signature signature, Isa isa);

}  // namespace weft::cpu
