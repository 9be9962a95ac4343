#include <weft/nodes/pool.hpp>

#include "graph/operator_node.hpp"
