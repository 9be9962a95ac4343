#pragma once

#include <weft/debug.hpp>

namespace weft {

// A node of one input and no output, which hands that input to `sink` on the host.
std::unique_ptr<INode> make_report_node(std::shared_ptr<const DebugSink> sink, int guid,
                                        std::string name, int slot);

}  // namespace weft
