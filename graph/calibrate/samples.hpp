#pragma once

#include <weft/model.hpp>
#include <weft/quantize.hpp>

namespace weft::calibrate {

using Floats = std::span<const float>;

// Hands the float32 `x` to `sink` in every run, in any order of its elements.
void watch(const Value& x, std::function<void(Floats)> sink);

// Runs the graph on `runs` of the samples, spread evenly, and calls `after_each`. Errors name the
// sample.
void run_samples(const Graph& graph, const GraphContext& context, const Samples& samples,
                 std::size_t runs, const std::function<void()>& after_each);

}  // namespace weft::calibrate
