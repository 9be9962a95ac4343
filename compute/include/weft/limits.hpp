#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace weft {

/// How much a graph or a model file may ask for. Past a limit, Weft throws before it allocates.
struct Limits {
  std::size_t nodes = 1'000'000;  ///< Nodes in a graph, with layers and folded nodes.
  int nesting = 64;               ///< Layers within layers, and subgraphs within subgraphs.
  /// Bytes of tensors: any one, the constants that a graph computes, and all that a plan needs.
  /// Each byte also allows a nanosecond or so of computing ahead of a run.
  std::uint64_t memory = std::uint64_t{16} << 30;
};

}  // namespace weft
#pragma GCC visibility pop
