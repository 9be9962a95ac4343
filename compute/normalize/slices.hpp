// Softmax and response normalisation treat each slice along one axis by itself.
#pragma once

#include <weft/operators/lrn.hpp>

namespace weft {

// A dense tensor as [outer, length, inner] in memory order; a slice runs along the middle axis.
struct Slices {
  std::int64_t outer;
  std::int64_t length;
  std::int64_t inner;
};

Slices slices_along(const TensorInfo& dense, std::int64_t axis);

// Asks for input 0 and the output dense, both in the input's axis order.
void ask_for_one_dense_layout(Signature& signature);

// How far the window reaches to each side, within `channels`.
struct Reach {
  std::int64_t below;
  std::int64_t above;
};

Reach reach_of(const Lrn& lrn, std::int64_t channels);

}  // namespace weft
