#include <algorithm>
#include <iostream>

#include <weft/quantize.hpp>
#include <weft/save.hpp>

#include "compute/faults.hpp"
#include "compute/files/atomic_file.hpp"
#include "compute/printable.hpp"
#include "graph/calibrate/scheme.hpp"
#include "graph/command/commands.hpp"
#include "graph/command/job.hpp"
#include "graph/command/progress.hpp"
#include "graph/command/sample_files.hpp"
#include "graph/export/file_contents.hpp"

namespace weft::command {
namespace {

// These two report before the work what would fail after it.

void check_output(const Options& options) {
  const std::string& path = options.output;
  try {
    std::error_code is_missing;
    require(!std::filesystem::equivalent(options.model, path, is_missing),
            "it is the model itself, whose float32 weights would be lost");
    const AtomicFile trial(path);
  } catch (const Error& error) {
    fail_within(message("cannot save {}", path), error);
  }
}

void check_suitable(const Graph& graph, const Options& options) {
  onnx::file_contents(graph);
  const calibrate::Scheme trial(graph, options.keep_float);
}

// The open dimensions that --shape leaves take their sizes from a sample.
ImportOptions sized_like(const std::vector<Tensor>& sample, const std::vector<Port>& ports,
                         ImportOptions import, bool stay_open) {
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const Port& port = ports[i];
    const auto is_given = [&](const auto& entry) { return entry.first == port.name; };
    if (std::ranges::any_of(import.shapes, is_given)) continue;
    const Shape& given = sample[i].info.shape;
    if (given.rank() != port.info.rank()) {
      if (port.info.rank() == 0) import.examples.emplace_back(port.name, sample[i]);
      continue;
    }
    std::vector<Dimension>& shape =
        import.shapes.emplace_back(port.name, std::vector<Dimension>{}).second;
    for (int axis = 0; axis < given.rank(); ++axis) {
      const std::string& name = port.dimensions[axis];
      shape.emplace_back(stay_open ? name : "", name.empty() ? port.info.shape[axis] : given[axis]);
    }
  }
  return import;
}

// Open dimensions stay open wherever quantising and saving allow it.
Graph graph_for(const ImportedModel& model, const SampleFiles& files, const Options& options) {
  const std::vector<Tensor> sample = files.read(0);
  const auto graph_with = [&](bool stay_open) {
    const Progress progress("building the graph");
    return model.graph(sized_like(sample, model.inputs(), files.import(), stay_open));
  };
  Graph open = graph_with(true);
  try {
    check_suitable(open, options);
    return open;
  } catch (const Error& error) {
    pass_on_fault(error);
    if (!GraphState::of(open).is_open()) throw;
    Graph fixed = graph_with(false);
    check_suitable(fixed, options);
    std::cerr << "weft: the open dimensions are fixed to those of " << printable(files.name(0))
              << ", because " << printable(error.what()) << '\n';
    return fixed;
  }
}

QuantizedGraph calibrated(const Graph& graph, const SampleFiles& files, const Options& options) {
  Progress progress("calibrating");
  const Samples samples{files.count(), std::bind_front(&SampleFiles::read, &files),
                        std::bind_front(&SampleFiles::name, &files)};
  return quantize_graph(graph, samples,
                        {.calibration = options.calibration == "min-max" ? Calibration::MIN_MAX
                                                                         : Calibration::LEAST_ERROR,
                         .keep_float = options.keep_float,
                         .progress = std::bind_front(&Progress::advance, &progress)},
                        context_of(options));
}

}  // namespace

void quantize(const Options& options) {
  check_output(options);
  const ImportedModel model = loaded(options);
  const SampleFiles files(options, model);
  const QuantizedGraph quantized = calibrated(graph_for(model, files, options), files, options);
  {
    const Progress progress("saving");
    save_model(options.output, quantized.graph);
  }
  std::cout << (options.json ? to_json(quantized) : to_string(quantized));
}

}  // namespace weft::command
