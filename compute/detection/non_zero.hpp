// What both targets need to find the true elements of a mask.
#pragma once

#include <weft/operators/non_zero.hpp>

namespace weft::detection {

// A row-major mask. non_zero.cl declares the same.
struct Mask {
  std::int32_t size;
  std::int32_t rank;
  std::int32_t shape[kMaxRank];
};

Mask mask_of(const TensorInfo& input);

// The offered signature, checked, with every tensor row-major.
Signature signature_for(const NonZero& op, Signature offered);

}  // namespace weft::detection
