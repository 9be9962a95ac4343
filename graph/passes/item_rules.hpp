// Which nodes that are written for one item can take a batch in one step. Both answer no for an
// operator that they do not know. `batched` says which inputs differ from item to item.
#pragma once

#include <weft/node.hpp>

namespace weft {

// Whether the node broadcasts over any axes that are put in front of those inputs.
bool broadcasts(const INode& node, const std::vector<bool>& batched);

// Whether row i of each result comes from row i of those inputs alone, provided that all of them
// have equally many rows. `item` is the operands for one item.
bool keeps_rows_apart(const INode& node, Operands item, const std::vector<bool>& batched);

}  // namespace weft
