#pragma once

#include <weft/operators/pool.hpp>
#include <weft/operators/quantized.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The average `Pool` of codes, bit-identical on every target. With n for the elements that a
/// window counts, the steps are float(the sum of its codes less their zero point) (sx / (n s)). A
/// window has at most 65536 elements.
struct QuantizedAveragePool {
  PoolOptions options = {};  ///< Its windows.
  Codes result = {};         ///< The output's codes, of scale s.

  /// One per element of each window.
  double operations(const Signature& signature) const;
};

}  // namespace weft
#pragma GCC visibility pop
