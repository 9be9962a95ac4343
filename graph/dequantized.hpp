// Float32 constants that are kept as codes. Integer products read the codes; anything else loads
// the floats, which exist only for as long as it holds them.
#pragma once

#include <weft/constant.hpp>

namespace weft {

using SharedConstant = std::shared_ptr<const Constant>;

// From codes that carry their `Quantization` to floats, dense and in the same axis order.
using Dequantize = Tensor (*)(const Tensor& codes);

SharedConstant make_dequantized(Tensor codes, Dequantize dequantize);

// The codes, with their `Quantization`; null for any other constant, and for none.
const Tensor* codes_of(const SharedConstant& constant);

// What other `codes` stand for. `like` must have codes.
SharedConstant with_codes(const SharedConstant& like, Tensor codes);

// The same constant without its packed forms.
SharedConstant fresh_copy(const SharedConstant& constant);

// The memory that it is read from. Constants are the same if that is, and they read it alike.
const void* memory_of(const SharedConstant& constant);
bool read_alike(const SharedConstant& a, const SharedConstant& b);

}  // namespace weft
