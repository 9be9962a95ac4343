#include <weft/nodes/normalize.hpp>

#include "graph/operator_node.hpp"
