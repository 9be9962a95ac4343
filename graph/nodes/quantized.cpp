#include <weft/operators/quantized.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(QuantizedArithmetic);
WEFT_OPERATOR_NODE(Lookup);
WEFT_OPERATOR_NODE(QuantizedConv);
WEFT_OPERATOR_NODE(QuantizedMatMul);

}  // namespace weft
