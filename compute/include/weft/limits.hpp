#pragma once

#include <cstddef>
#include <cstdint>

#pragma GCC visibility push(default)
namespace weft {

/// How much a graph or a model file may ask for. Past a limit, Weft throws before it allocates.
struct Limits {
  std::size_t nodes = 1'000'000;  ///< Nodes in a graph, those that layers expand to included.
  int nesting = 64;               ///< Layers within layers, and messages within a file's messages.
  /// Bytes of tensors: the constants that a graph computes, and all that one plan needs.
  std::uint64_t memory = std::uint64_t{16} << 30;
};

}  // namespace weft
#pragma GCC visibility pop
