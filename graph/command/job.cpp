#include "graph/command/job.hpp"

#include <fstream>
#include <iostream>

#include "compute/message.hpp"
#include "graph/command/inputs.hpp"
#include "graph/command/progress.hpp"

namespace weft::command {
namespace {

TargetHint target_named(const std::string& name) {
  using enum TargetHint;
  if (name == "neon") return NEON;
  for (const TargetHint target : {DONT_CARE, CPU, OPENCL, REFERENCE}) {
    if (to_string(target) == name) return target;
  }
  fail("the target is \"{}\"; expected auto, cpu, neon, opencl or reference", name);
}

GraphHints hints_of(const Options& options) {
  GraphHints hints;
  if (options.precision != "f32") {
    hints.precision = options.precision == "f16" ? Precision::F16 : Precision::BF16;
  }
  if (options.convolution == "gemm") hints.convolution = ConvolutionMethod::GEMM;
  return hints;
}

Graph translated(const ImportedModel& model, const ImportOptions& import, const Options& options) {
  const Progress progress("building the graph");
  return model.graph(import, hints_of(options));
}

}  // namespace

ImportedModel loaded(const Options& options) {
  const Progress progress("reading the model");
  return load_model(options.model, options.limits);
}

GraphContext context_of(const Options& options) {
  GraphContext context{{.target = target_named(options.target),
                        .threads = options.threads,
                        .device = options.device}};
  if (context.default_target() == TargetHint::OPENCL && context.opencl_device() == nullptr) {
    throw Error(context.opencl_absence());
  }
  return context;
}

Job::Job(const Options& options, bool invent_inputs)
    : options_(options), context_(context_of(options)) {
  const ImportedModel model = loaded(options);
  ports_ = model.inputs();
  output_names_ = model.output_names();
  import_ = read_inputs(options, model, !invent_inputs);
  graph_ = translated(model, import_, options);
  for (const std::string& text : options.places) {
    const auto [name, target] = split(text, "--place", "NODE_OR_OPERATOR=TARGET");
    if (graph_.has_operator(name)) {
      graph_.place_operator(name, target_named(target));
    } else {
      graph_.place_node(name, target_named(target));
    }
  }
}

Session Job::make_session() {
  const auto progress = std::make_shared<Progress>("compiling");
  CompileOptions options{.strict = options_.strict};
  if (options_.debug) options.tap = json_lines(std::cout);
  // Runs may make more plans, when the line is gone.
  options.progress = [line = std::weak_ptr(progress)](std::size_t done, std::size_t total) {
    if (const auto shown = line.lock()) shown->advance(done, total);
  };
  const Model model = compile(graph_, context_, options);
  graph_ = Graph();
  return Session{model};
}

const std::vector<Binding>& Job::inputs() {
  for (const Port& port : std::span(ports_).subspan(bindings_.size())) {
    bindings_.emplace_back(port.name, tensors_.emplace_back(values_of(port, import_)));
  }
  return bindings_;
}

void Job::run_first(Session& session) {
  std::optional<Progress> progress;
  if (!options_.debug) progress.emplace("running");
  session.run(inputs());
}

void Job::write_profile(Session& session) {
  if (options_.profile.empty()) return;
  const Profile profile = session.profile(inputs());
  std::ofstream file(options_.profile);
  file << to_trace(profile) << std::flush;
  require(file.good(), "cannot write the profile to {}", options_.profile);
  std::cerr << profile;
}

}  // namespace weft::command
