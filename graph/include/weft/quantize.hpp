#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <weft/graph.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// Inputs like those that a graph will meet. They are read one at a time, and not kept.
struct Samples {
  std::size_t count;  ///< How many there are.
  /// The sample of this index: a tensor for each input, in the graph's order. If every input has a
  /// batch of 1, a larger batch counts as that many samples. An index may be read twice.
  std::function<std::vector<Tensor>(std::size_t index)> read;
  /// What errors call the sample of this index; by default its number.
  std::function<std::string(std::size_t index)> name = {};
};

/// How the values that a tensor took decide the range of its codes.
enum class Calibration : std::uint8_t {
  LEAST_ERROR,  ///< Cuts off rare values where finer steps then give less squared error.
  MIN_MAX,      ///< From the least to the greatest.
};

/// How to quantise.
struct QuantizeOptions {
  Calibration calibration = Calibration::LEAST_ERROR;  ///< How ranges are chosen.
  /// Nodes to leave in float32, by name, operator type or layer type.
  std::vector<std::string> keep_float = {};
  /// The most samples that errors are measured on, spread evenly; at least 1.
  std::size_t measured_samples = 32;
  /// Told after each run how many are done.
  std::function<void(std::size_t done, std::size_t total)> progress = {};
};

/// What quantising does to one node or input. Each error is a root mean square, as a fraction of
/// that of the float32 values.
struct LayerError {
  std::string name;                     ///< Of the node or the input.
  std::string type;                     ///< Its operator type, or "input".
  bool is_integer = false;              ///< Whether it computes on codes.
  Quantization quantization = {};       ///< Of its result, if that is rounded to codes.
  std::optional<double> weights = {};   ///< From rounding its weights.
  std::optional<double> rounding = {};  ///< From rounding and clipping its result alone.
  /// Of its result, from all that lies before. A part of an integer step has none, nor has a
  /// result that holds NaN or is too large to square.
  std::optional<double> total = {};
};

/// A graph in 8 bits, and how far it lies from the one that it came from.
struct QuantizedGraph {
  Graph graph;                      ///< It has the same inputs and outputs as before.
  std::vector<LayerError> layers;   ///< In the graph's order, less the nodes that only move data.
  std::vector<LayerError> outputs;  ///< The `total` error of each float32 output.
};

/// Post-training quantisation: convolutions and products with constant weights, and the nodes that
/// join them, come to stand between `dequantize` and `quantize`, which plans run in integers.
/// @throws Error on an unknown name in `keep_float`, if nothing can be quantised, or naming a
/// sample that does not fit the inputs or leads to NaN or infinity.
QuantizedGraph quantize_graph(const Graph& graph, const Samples& samples,
                              const QuantizeOptions& options = {},
                              const GraphContext& context = GraphContext{});

/// The errors as a table.
std::string to_string(const QuantizedGraph& quantized);

/// The errors as {"layers": [...], "outputs": [...]}; what is absent or not finite is null.
std::string to_json(const QuantizedGraph& quantized);

}  // namespace weft
#pragma GCC visibility pop
