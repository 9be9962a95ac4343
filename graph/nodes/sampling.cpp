#include <weft/nodes/sampling.hpp>

#include "graph/operator_node.hpp"
