#pragma once

#include "graph/passes/integers/rewriter.hpp"

namespace weft::integers {

// `Rewriter::emit`, with an eye on the nodes that were emitted for the inputs. Transposes move to
// where they meet their inverses, so a channels-last model gets its epilogues and its joins in
// place. A window takes over a `Pad` that holds what its own padding would.
MaybeId emit(Rewriter& rewriter, const NodeRecord& origin, std::shared_ptr<const INode> node,
             const Ids& inputs);

}  // namespace weft::integers
