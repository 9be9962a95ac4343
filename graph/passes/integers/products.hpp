// Convolutions and matrix products of dequantised operands, as products of their codes.
#pragma once

#include "graph/passes/integers/sources.hpp"

namespace weft::integers {

// What `record` gives, as `result`: it is a product, or adds a constant for each channel to one.
MaybeId encode_product(Rewriter& rewriter, Sources& sources, const NodeRecord& record,
                       const Codes& result);

// What a product gives, as float32.
MaybeId product_in_floats(Rewriter& rewriter, Sources& sources, const NodeRecord& record);

}  // namespace weft::integers
