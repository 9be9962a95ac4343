#include "graph/command/job.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iostream>
#include <random>

#include "compute/elements.hpp"
#include "compute/message.hpp"

namespace weft::command {
namespace {

using Assignment = std::pair<std::string, std::string>;

// A path may hold a "=" too, so the name of an input ends at the first; other names at the last.
Assignment split(const std::string& text, std::string_view option, std::string_view form) {
  const std::size_t at = option == "--input" ? text.find('=') : text.rfind('=');
  require(at != std::string::npos, "{} is \"{}\"; expected {}", option, text, form);
  return {text.substr(0, at), text.substr(at + 1)};
}

TargetHint target_named(const std::string& name) {
  using enum TargetHint;
  if (name == "neon") return NEON;
  for (const TargetHint target : {DONT_CARE, CPU, OPENCL, REFERENCE}) {
    if (to_string(target) == name) return target;
  }
  fail("the target is \"{}\"; expected auto, cpu, neon, opencl or reference", name);
}

std::vector<Dimension> parse_shape(const std::string& text) {
  std::vector<Dimension> shape;
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    std::int64_t extent = 0;
    const auto [next, error] = std::from_chars(at, end, extent);
    require(error == std::errc() && (next == end || *next == 'x'),
            "the shape is \"{}\"; expected one like 1x3x224x224", text);
    shape.emplace_back(extent);
    at = next == end ? end : next + 1;
  }
  return shape;
}

template <class Entries>
auto find_entry(Entries& entries, const std::string& name) {
  return std::ranges::find(entries, name, [](const auto& entry) { return entry.first; });
}

// An open dimension takes its size from the file given for that input.
void fix_open_dimensions(const Port& port, const Shape& given, ImportOptions& import) {
  if (find_entry(import.shapes, port.name) != import.shapes.end()) return;
  if (given.rank() != port.info.rank()) return;
  std::vector<Dimension> shape;
  shape.reserve(given.rank());
  for (int axis = 0; axis < given.rank(); ++axis) {
    shape.emplace_back(port.dimensions[axis].empty() ? port.info.shape[axis] : given[axis]);
  }
  import.shapes.emplace_back(port.name, shape);
}

ImportOptions import_options(const Options& options, const ImportedModel& model,
                             bool invent_inputs) {
  ImportOptions import;
  for (const std::string& text : options.shapes) {
    const auto [name, shape] = split(text, "--shape", "NAME=1x3x224x224");
    import.shapes.emplace_back(name, parse_shape(shape));
  }
  for (const std::string& text : options.inputs) {
    const auto [name, path] = split(text, "--input", "NAME=FILE");
    require(find_entry(import.examples, name) == import.examples.end(),
            "input \"{}\" is given twice", name);
    import.examples.emplace_back(name, load_npy(path));
  }
  for (const Port& port : model.inputs()) {
    const auto given = find_entry(import.examples, port.name);
    if (given != import.examples.end()) {
      fix_open_dimensions(port, given->second.info.shape, import);
    } else {
      require(invent_inputs, "input \"{}\" is not given; expected --input {}=FILE with {}",
              port.name, port.name, port.info);
    }
  }
  return import;
}

// Floats between -1 and 1 and any 8-bit code; other integers are 0 or 1, which suits an index or a
// mask.
Tensor seeded_tensor(const TensorInfo& info) {
  std::mt19937 random(1);
  Tensor tensor(info);
  const std::size_t size = size_of(info.type);
  for (std::size_t at = 0; at < info.bytes(); at += size) {
    std::byte* element = static_cast<std::byte*>(tensor.data) + at;
    if (is_float(info.type)) {
      store_number(element, info.type, static_cast<double>(random()) * 0x1p-31 - 1);
    } else {
      *element =
          static_cast<std::byte>(random() % (size == 1 && info.type != DataType::BOOL ? 256 : 2));
    }
  }
  return tensor;
}

GraphHints hints_of(const Options& options) {
  GraphHints hints;
  if (options.precision != "f32") {
    hints.precision = options.precision == "f16" ? Precision::F16 : Precision::BF16;
  }
  return hints;
}

}  // namespace

Job::Job(const Options& options, bool invent_inputs)
    : options_(options),
      context_({.target = target_named(options.target),
                .threads = options.threads,
                .device = options.device}),
      model_(load_model(options.model)),
      import_(import_options(options, model_, invent_inputs)),
      graph_(model_.graph(import_, hints_of(options))) {
  if (context_.default_target() == TargetHint::OPENCL && context_.opencl_device() == nullptr) {
    throw Error(context_.opencl_absence());
  }
  for (const std::string& text : options.places) {
    const auto [name, target] = split(text, "--place", "NODE_OR_OPERATOR=TARGET");
    if (graph_.has_operator(name)) {
      graph_.place_operator(name, target_named(target));
    } else {
      graph_.place_node(name, target_named(target));
    }
  }
}

Session Job::make_session() const {
  return Session{compile(
      graph_, context_,
      {.strict = options_.strict, .tap = options_.debug ? json_lines(std::cout) : DebugSink{}})};
}

const std::vector<Binding>& Job::inputs() {
  for (const Port& port : std::span(model_.inputs()).subspan(bindings_.size())) {
    if (find_entry(import_.examples, port.name) == import_.examples.end()) {
      Shape shape = port.info.shape;
      if (const auto given = find_entry(import_.shapes, port.name); given != import_.shapes.end()) {
        for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = given->second[axis].size;
      }
      import_.examples.emplace_back(port.name, seeded_tensor({port.info.type, shape}));
    }
    bindings_.emplace_back(port.name, find_entry(import_.examples, port.name)->second);
  }
  return bindings_;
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
