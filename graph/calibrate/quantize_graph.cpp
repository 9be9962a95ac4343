// Two passes over the samples: one watches the float graph, and one runs it beside the quantised.
#include <algorithm>
#include <cmath>

#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/reduce.hpp>
#include <weft/quantize.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/calibrate/histogram.hpp"
#include "graph/calibrate/samples.hpp"
#include "graph/calibrate/scheme.hpp"
#include "graph/calibrate/weights.hpp"
#include "graph/rewrite/rewriter.hpp"

namespace weft::calibrate {
namespace {

using Floats = std::span<const float>;

// What the samples decide.
struct Parameters {
  std::map<ValueId, Quantization> scales;        // By leader.
  std::map<ValueId, double> rounding_errors;     // Likewise.
  std::map<std::size_t, ProductCodes> products;  // By node.
};

// The first pass.
class Calibrator {
 public:
  explicit Calibrator(const Scheme& scheme) : scheme_(scheme) {
    Rewriter floats(scheme.graph(), graph_);
    graph_.hints() = {};
    const Network& network = scheme.network();
    for (const InputRecord& input : network.inputs) {
      watch_range(input.value, floats, message("input \"{}\"", input.port.name));
    }
    for (std::size_t i = 0; i < network.nodes.size(); ++i) {
      const NodeRecord& record = network.nodes[i];
      if (scheme.role(i) == Role::PRODUCT) {
        watch_means(floats[record.inputs[0]], summed_axis(*record.node), means_[i]);
      }
      floats.copy(record);
      for (const ValueId id : record.outputs) watch_range(id, floats, record.label());
    }
    floats.finish();
  }

  const Graph& graph() const { return graph_; }

  Parameters parameters(Calibration calibration) const {
    Parameters found;
    for (const auto& [leader, histogram] : histograms_) {
      found.scales[leader] = histogram.quantization(calibration);
      found.rounding_errors[leader] = histogram.relative_error(found.scales[leader]);
    }
    for (const auto& [node, means] : means_) {
      const NodeRecord& record = scheme_.network().nodes[node];
      const float scale = found.scales.at(scheme_[record.inputs[0]].leader).scale();
      found.products[node] = on_behalf_of(record, [&, &means = means.values] {
        return product_codes(*record.node, scheme_.network().operands_of(record), scale, means);
      });
    }
    return found;
  }

 private:
  struct Means {
    std::vector<double> values;
    double count = 0;
  };

  void watch_range(ValueId id, Rewriter& floats, std::string label) {
    if (!scheme_[id].has_codes || scheme_[id].is_clamped) return;
    watch(floats[id],
          [&histogram = histograms_[scheme_[id].leader], label = std::move(label)](Floats values) {
            require(histogram.add(values), "{} gives NaN or infinity; keep what reads it in float",
                    label);
          });
  }

  // A batch of items gives a row for each, and one that is empty or overflows says nothing.
  static void watch_means(const Value& x, int axis, Means& means) {
    const int rank = x.shape().rank();
    Dims others;
    for (int other = 0; other < rank; ++other) {
      if (other != resolve_axis(axis, rank)) others.push_back(other);
    }
    means.values.resize(x.shape()[axis]);
    watch(reduce_mean(x, others), [&means](Floats rows) {
      const std::size_t size = means.values.size();
      if (!std::ranges::all_of(rows, [](float mean) { return std::isfinite(mean); })) return;
      for (; !rows.empty(); rows = rows.subspan(size)) {
        ++means.count;
        for (std::size_t i = 0; i < size; ++i) {
          means.values[i] += (rows[i] - means.values[i]) / means.count;
        }
      }
    });
  }

  const Scheme& scheme_;
  Graph graph_;
  std::map<ValueId, Histogram> histograms_;  // By leader.
  std::map<std::size_t, Means> means_;       // By node.
};

// Adds the quantised graph's nodes, one of the scheme's at a time.
class Builder {
 public:
  Builder(const Scheme& scheme, const Parameters& parameters, Rewriter rewriter)
      : scheme_(scheme), parameters_(parameters), rewriter_(std::move(rewriter)) {}

  void add(std::size_t node) {
    const NodeRecord& record = scheme_.network().nodes[node];
    const Role role = scheme_.role(node);
    Values inputs;
    for (const ValueId id : record.inputs) {
      const bool rounds = role == Role::FLOAT ? is_rounded(id) : scheme_[id].has_codes;
      inputs.push_back(rounds ? reals_from_codes(id, record) : rewriter_[id]);
    }
    if (role == Role::PRODUCT) {
      const ProductCodes& codes = parameters_.products.at(node);
      inputs = {inputs[0], dequantize(codes.weights)};
      if (codes.bias.data != nullptr) inputs.push_back(dequantize(codes.bias));
    }
    rewriter_.copy(record, inputs);
  }

  // The value as its integer readers see it, if it has any.
  Value result(ValueId id, const NodeRecord& reader) {
    return scheme_[id].has_codes ? reals_from_codes(id, reader) : rewriter_[id];
  }

  void finish() {
    for (const OutputRecord& output : scheme_.network().outputs) {
      const ValueId id = output.value;
      if (is_rounded(id)) rewriter_.set({id}, {result(id, *scheme_.source(id))});
    }
    rewriter_.finish();
  }

 private:
  // Whether the value exists only as codes.
  bool is_rounded(ValueId id) const {
    return scheme_[id].has_codes && scheme_.source_role(id) != Role::FLOAT;
  }

  // Each reader has a `dequantize` of its own, with its own hints.
  Value reals_from_codes(ValueId id, const NodeRecord& reader) {
    Value& codes = codes_[id];
    if (!codes) {
      const Quantization& scale = parameters_.scales.at(scheme_[id].leader);
      const NodeRecord& owner = scheme_.source(id) ? *scheme_.source(id) : reader;
      rewriter_.add_as(
          owner, [&] { codes = quantize(rewriter_[id], DataType::I8, scale); }, "/quantize");
    }
    Value reals;
    rewriter_.add_as(reader, [&] { reals = dequantize(codes); }, "/dequantize");
    return reals;
  }

  const Scheme& scheme_;
  const Parameters& parameters_;
  Rewriter rewriter_;
  std::map<ValueId, Value> codes_;
};

// The second pass. Both networks are one graph, which sums their differences as it goes, so no
// tensor is kept for longer than a run needs it.
class Comparison {
 public:
  Comparison(const Scheme& scheme, const Parameters& parameters)
      : scheme_(scheme), parameters_(parameters) {
    Rewriter floats(scheme.graph(), graph_);
    graph_.hints() = {};
    Builder quantized(scheme, parameters, floats);
    const std::vector<NodeRecord>& nodes = scheme.network().nodes;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].outputs.empty()) continue;
      floats.copy(nodes[i]);
      quantized.add(i);
      for (const ValueId id : nodes[i].outputs) {
        if (!scheme.is_activation(id) || scheme[id].is_clamped || scheme[id].is_inner) continue;
        watch_energy(floats[id], sums_[id].energy);
        watch_energy(quantized.result(id, nodes[i]) - floats[id], sums_[id].squared_error);
      }
    }
    floats.finish();
  }

  const Graph& graph() const { return graph_; }

  void report(QuantizedGraph& result) const {
    const Network& network = scheme_.network();
    for (const InputRecord& input : network.inputs) {
      if (!scheme_[input.value].has_codes) continue;
      result.layers.push_back(row_for(input.value, {input.port.name, "input"}));
    }
    for (std::size_t i = 0; i < network.nodes.size(); ++i) {
      const NodeRecord& record = network.nodes[i];
      const Role role = scheme_.role(i);
      if (scheme_.only_moves(i) || record.outputs.empty() ||
          !scheme_.is_activation(record.outputs[0]))
        continue;
      LayerError row{record.names.front(), record.operators.front(), role != Role::FLOAT};
      if (role == Role::PRODUCT) row.weights = parameters_.products.at(i).error;
      result.layers.push_back(row_for(record.outputs[0], std::move(row)));
    }
    for (const OutputRecord& output : network.outputs) {
      if (!sums_.contains(output.value)) continue;
      result.outputs.push_back(
          {.name = output.name, .type = "output", .total = total(output.value)});
    }
  }

 private:
  struct Sums {
    double squared_error = 0;
    double energy = 0;
  };

  static void watch_energy(const Value& x, double& energy) {
    watch(reduce_sum_squares(x), [&energy](Floats sums) {
      for (const float sum : sums) energy += sum;
    });
  }

  // Nothing if the values are NaN or infinite, or their squares pass float32.
  std::optional<double> total(ValueId id) const {
    const auto [squared_error, energy] = sums_.at(id);
    if (!std::isfinite(energy)) return std::nullopt;
    return squared_error == 0 ? 0 : std::sqrt(squared_error / energy);
  }

  LayerError row_for(ValueId id, LayerError row) const {
    if (sums_.contains(id)) row.total = total(id);
    if (scheme_[id].has_codes && !scheme_[id].is_clamped) {
      row.quantization = parameters_.scales.at(scheme_[id].leader);
      row.rounding = parameters_.rounding_errors.at(scheme_[id].leader);
    }
    return row;
  }

  const Scheme& scheme_;
  const Parameters& parameters_;
  Graph graph_;
  std::map<ValueId, Sums> sums_;
};

}  // namespace
}  // namespace weft::calibrate

weft::QuantizedGraph weft::quantize_graph(const Graph& graph, const Samples& samples,
                                          const QuantizeOptions& options,
                                          const GraphContext& context) {
  using namespace calibrate;
  require(samples.count > 0 && samples.read, "there are no samples to calibrate on");
  require(options.measured_samples > 0, "measured_samples is 0; expected at least 1");
  const Scheme scheme(graph, options.keep_float);
  const std::size_t measured = std::min(samples.count, options.measured_samples);
  std::size_t done = 0;
  const auto advance = [&] {
    if (options.progress) options.progress(++done, samples.count + measured);
  };

  const Calibrator calibrator(scheme);
  run_samples(calibrator.graph(), context, samples, samples.count, advance);
  const Parameters parameters = calibrator.parameters(options.calibration);

  QuantizedGraph result;
  Builder builder(scheme, parameters, Rewriter(scheme.graph(), result.graph));
  for (std::size_t i = 0; i < scheme.network().nodes.size(); ++i) builder.add(i);
  builder.finish();

  const Comparison comparison(scheme, parameters);
  run_samples(comparison.graph(), context, samples, measured, advance);
  comparison.report(result);
  return result;
}
