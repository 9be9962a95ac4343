#pragma once

#include <weft/operators/quantized_pool.hpp>

namespace weft {

// The pool with the same windows.
inline Pool as_pool(const QuantizedAveragePool& pool) { return {PoolKind::AVERAGE, pool.options}; }

// What a window's sum is multiplied by, for each number of elements that it may count.
std::vector<float> mean_factors(const QuantizedAveragePool& pool, const TensorInfo& x);

}  // namespace weft
