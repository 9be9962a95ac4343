// Two passes over the samples: one watches the float graph, and one runs it beside the quantised.
#include <algorithm>

#include <weft/quantize.hpp>

#include "compute/message.hpp"
#include "compute/threads/float_mode.hpp"
#include "graph/calibrate/builder.hpp"
#include "graph/calibrate/calibrator.hpp"
#include "graph/calibrate/comparison.hpp"

weft::QuantizedGraph weft::quantize_graph(const Graph& graph, const Samples& samples,
                                          const QuantizeOptions& options,
                                          const GraphContext& context) {
  using namespace calibrate;
  const DefaultFloatMode mode;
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
  Builder builder(scheme, parameters, GraphCopier(scheme.graph(), result.graph));
  for (std::size_t i = 0; i < scheme.network().nodes.size(); ++i) builder.add(i);
  builder.finish();

  const Comparison comparison(scheme, parameters);
  run_samples(comparison.graph(), context, samples, measured, advance);
  comparison.report(result);
  return result;
}
