#pragma once

#include <functional>

#include <weft/operators/batch_norm.hpp>
#include <weft/operators/elementwise.hpp>

namespace weft {

// Batch normalisation on the element-wise kernel that `select_chain` chooses.
Selection select_as_chain(
    const BatchNorm& norm, Signature signature,
    const std::function<Selection(const Elementwise&, Signature)>& select_chain);

}  // namespace weft
