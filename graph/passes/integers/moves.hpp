#pragma once

#include "graph/network.hpp"

namespace weft::integers {

// A node whose results are elements of its operands, chosen by position or by order. It gives the
// same whether codes are made before it or after it.
struct Move {
  std::size_t operands = 1;         // The inputs after these are indices.
  std::optional<double> fill = {};  // What a result may be instead.
};

// Nothing for any other node.
std::optional<Move> as_move(const INode& node, Operands inputs);

}  // namespace weft::integers
