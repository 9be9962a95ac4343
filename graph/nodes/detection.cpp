#include <weft/nodes/detection.hpp>

#include "graph/operator_node.hpp"
