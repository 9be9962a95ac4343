// A resize that repeats each pixel a whole number of times is a copy with strides of zero.
#pragma once

#include <optional>

#include <weft/operators/copy.hpp>
#include <weft/operators/resize.hpp>

namespace weft::sampling {

// The tensors of that copy, if there is one.
std::optional<Signature> as_copy(const Resize& resize, const Signature& signature);

// The selection for that copy, as one for the resize's own tensors.
Selection from_copy(const Selection& copy, Signature signature);

}  // namespace weft::sampling
