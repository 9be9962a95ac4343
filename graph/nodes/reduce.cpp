#include <weft/nodes/reduce.hpp>

#include "graph/operator_node.hpp"
