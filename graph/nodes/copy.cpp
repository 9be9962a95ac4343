#include <weft/nodes/copy.hpp>
#include <weft/operators/copy.hpp>

#include "graph/operator_node.hpp"

namespace weft {

WEFT_OPERATOR_NODE(Copy);

}  // namespace weft
