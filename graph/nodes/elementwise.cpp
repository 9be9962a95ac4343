#include <weft/nodes/elementwise.hpp>

#include "graph/operator_node.hpp"
