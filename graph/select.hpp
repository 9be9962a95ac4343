#pragma once

#include <weft/node.hpp>

namespace weft {

// `INode::select_kernel`, after the refusals that hold for every operator: no device, or a tensor
// that no buffer can hold. Support queries, placement and planning all ask this.
Selection select_for(const INode& node, const GraphContext& context, const GraphHints& hints,
                     Signature signature);

}  // namespace weft
