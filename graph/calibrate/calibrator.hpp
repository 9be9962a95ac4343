// The first pass: watches the float graph, for the scales and the weights' codes.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>

#include <weft/nodes/reduce.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/calibrate/histogram.hpp"
#include "graph/calibrate/samples.hpp"
#include "graph/calibrate/scheme.hpp"
#include "graph/calibrate/weights.hpp"
#include "graph/rewrite/copier.hpp"

namespace weft::calibrate {

// What the samples decide.
struct Parameters {
  std::map<ValueId, Quantization> scales;        // By leader.
  std::map<ValueId, double> rounding_errors;     // Likewise.
  std::map<std::size_t, ProductCodes> products;  // By node.
};

class Calibrator {
 public:
  explicit Calibrator(const Scheme& scheme) : scheme_(scheme) {
    GraphCopier floats(scheme.graph(), graph_);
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

  void watch_range(ValueId id, GraphCopier& floats, std::string label) {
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

}  // namespace weft::calibrate
