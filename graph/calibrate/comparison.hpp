#pragma once

#include <cmath>
#include <map>

#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/reduce.hpp>

#include "graph/calibrate/builder.hpp"

namespace weft::calibrate {

// The second pass. Both networks are one graph, which sums their differences as it goes, so no
// tensor is kept for longer than a run needs it.
class Comparison {
 public:
  Comparison(const Scheme& scheme, const Parameters& parameters)
      : scheme_(scheme), parameters_(parameters) {
    GraphCopier floats(scheme.graph(), graph_);
    graph_.hints() = {};
    Builder quantized(scheme, parameters, floats);
    const LargeVector<NodeRecord>& nodes = scheme.network().nodes;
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

}  // namespace weft::calibrate
