// What the references of this family share.
#pragma once

#include "compute/elements.hpp"

namespace weft {

// Gives each element of `output` the bits of the input's element at `source(index)`, or the real
// value `fill` where that lies outside the input.
template <class Source>
void gather(const TensorView& input, const TensorView& output, const Source& source,
            double fill = 0) {
  for_each_index(output.info.shape, [&](const Dims& index) {
    const Dims at = source(index);
    for (int axis = 0; axis < at.rank(); ++axis) {
      if (at[axis] < 0 || at[axis] >= input.info.shape[axis])
        return store_real(output, index, fill);
    }
    std::memcpy(address_of(output, index), address_of(input, at), size_of(input.info.type));
  });
}

}  // namespace weft
