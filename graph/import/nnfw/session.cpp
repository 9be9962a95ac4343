#include "graph/import/nnfw/session.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "compute/elements.hpp"
#include "compute/message.hpp"
#include "compute/threads/start.hpp"
#include "graph/import/nnfw/backends.hpp"
#include "graph/import/nnfw/package.hpp"
#include "graph/import/tflite/builtin_names.hpp"

namespace weft::nnfw {
namespace {

bool is_split(const Plan& plan) {
  return std::ranges::count(plan.steps, PlanStep::Kind::SPLIT, &PlanStep::kind) > 0;
}

bool may_read(const Plan& plan, const std::string& input) {
  const auto is_it = [&](int source) {
    const PlanStep& step = plan.steps[source];
    return step.kind == PlanStep::Kind::INPUT && step.name() == input;
  };
  return is_split(plan) || std::ranges::any_of(plan.steps, [&](const PlanStep& step) {
           return std::ranges::any_of(step.sources, is_it);
         });
}

}  // namespace

void Runtime::expect(std::initializer_list<Stage> allowed) const {
  static constexpr std::array kStates = {"has no model yet", "is not prepared yet",
                                         "is prepared already", "has a run in flight"};
  if (std::ranges::count(allowed, stage_) > 0) return;
  const bool loads_twice = stage_ == Stage::LOADED && *allowed.begin() == Stage::CREATED;
  throw Failure(
      NNFW_STATUS_INVALID_STATE,
      message("the call is out of order: the session {}",
              loads_twice ? "has a model already" : kStates.at(static_cast<std::size_t>(stage_))));
}

Runtime::Slot& Runtime::slot(Side side, std::size_t index) {
  require(index < count(side), "the index is {}; the model has {} {}", index, count(side),
          side == Side::INPUT ? "inputs" : "outputs");
  return (side == Side::INPUT ? inputs_ : outputs_)[index];
}

std::size_t Runtime::count(Side side) {
  expect({Stage::LOADED, Stage::PREPARED});
  return (side == Side::INPUT ? inputs_ : outputs_).size();
}

TensorInfo Runtime::info(Side side, std::size_t index) {
  const Slot& found = slot(side, index);
  if (side == Side::INPUT) return found.info;
  if (has_run_) return session_->output(found.name).info;
  infer_outputs();
  return found.info;
}

void Runtime::load(const std::string& path) {
  expect({Stage::CREATED});
  model_ = load_model(model_path(path), limits_);
  inputs_.clear();  // Of an attempt that failed.
  outputs_.clear();
  for (const Port& input : model_->inputs()) inputs_.push_back({input.name, input.info});
  for (const std::string& name : model_->output_names()) outputs_.push_back({name, {}});
  stage_ = Stage::LOADED;
}

void Runtime::set_config(const std::string& key, const std::string& value) {
  expect({Stage::CREATED});
  const auto parse = [&](auto& limit) {
    auto number = limit;
    const char* const end = value.data() + value.size();
    const auto [next, error] = std::from_chars(value.data(), end, number);
    require(error == std::errc() && next == end && number > 0,
            "{} is \"{}\"; expected a positive whole number", key, value);
    limit = number;
  };
  if (key == "max_nodes") return parse(limits_.nodes);
  if (key == "max_nesting") return parse(limits_.nesting);
  require(key == "max_memory", "the key is \"{}\"; expected max_nodes, max_nesting or max_memory",
          key);
  parse(limits_.memory);
}

void Runtime::set_default_backend(const std::string& backend) {
  expect({Stage::LOADED, Stage::CREATED});
  default_backend_ = backend;
}

void Runtime::set_available_backends(const std::string& backends) {
  expect({Stage::LOADED, Stage::CREATED});
  require(!backends.empty(), "the list of backends is empty");
  available_backends_ = backends;
}

void Runtime::set_operator_backend(const std::string& type, const std::string& backend) {
  expect({Stage::LOADED, Stage::CREATED});
  require(std::ranges::count(tflite::kBuiltinNames, type) > 0,
          "the operator is \"{}\"; expected one of TFLite's, such as CONV_2D", type);
  if (model_) names_in(*model_, type);  // Refuses now what preparing would.
  operator_backends_[type] = backend;
}

void Runtime::set_layout(Side side, std::size_t index, NNFW_LAYOUT layout) {
  expect({Stage::LOADED});
  slot(side, index).layout = layout;
}

void Runtime::set_input_shape(std::size_t index, const Shape& shape) {
  TensorInfo& info = slot(Side::INPUT, index).info;
  if (shape == info.shape) return;
  require(shape.rank() == info.rank(), "the shape is {}; expected {} axes", shape, info.rank());
  info = TensorInfo(info.type, shape, info.quantization);
  outputs_are_current_ = has_run_ = false;
  // The first change after preparing opens every axis, so later ones need no compiling.
  if (stage_ == Stage::PREPARED && !std::exchange(shapes_are_open_, true)) session_.reset();
}

void Runtime::infer_outputs() {
  if (outputs_are_current_) return;
  Graph graph(limits_);
  std::vector<Value> values;
  values.reserve(inputs_.size());
  for (const Slot& input : inputs_) values.push_back(graph.input_like(input.name, input.info));
  values = (*model_)(values);
  for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i].info = values[i].info().row_major();
  outputs_are_current_ = true;
}

void Runtime::compile_model() {
  ImportOptions options;
  for (const Slot& input : inputs_) {
    std::vector<Dimension>& shape =
        options.shapes.emplace_back(input.name, std::vector<Dimension>{}).second;
    for (const std::int64_t extent : input.info.shape) {
      shape.emplace_back(shapes_are_open_ ? message("{}[{}]", input.name, shape.size()) : "",
                         extent);
    }
  }
  Graph graph = model_->graph(options);
  place_operators(graph, *model_, operator_backends_);
  ContextOptions context;
  if (!available_backends_.empty()) context.target = first_available(available_backends_);
  if (!default_backend_.empty()) context.target = target_of(default_backend_);
  const Model model = compile(graph, GraphContext{context});
  session_.emplace(model);
  for (std::size_t i = 0; i < outputs_.size(); ++i) outputs_[i].info = model.outputs()[i].info;
  outputs_are_current_ = true;
}

void Runtime::prepare() {
  expect({Stage::LOADED});
  compile_model();
  stage_ = Stage::PREPARED;
}

void Runtime::bind(Side side, std::size_t index, DataType type, const void* buffer,
                   std::size_t bytes) {
  expect({Stage::PREPARED});
  Slot& target = slot(side, index);
  require(buffer != nullptr || bytes == 0, "the buffer is null, but its length is {}", bytes);
  require(buffer == nullptr || type == target.info.type, "\"{}\" is given as {}; the model has {}",
          target.name, type, target.info.type);
  require(side == Side::OUTPUT || buffer == nullptr || bytes >= target.info.bytes(),
          "\"{}\" is given {} bytes; {} takes {}", target.name, bytes, target.info,
          target.info.bytes());
  target.buffer = buffer;
  target.bytes = bytes;
}

TensorView Runtime::view_of(const Slot& slot) const {
  const bool channels_first = !model_->is_channels_last();
  const NNFW_LAYOUT other = channels_first ? NNFW_LAYOUT_CHANNELS_LAST : NNFW_LAYOUT_CHANNELS_FIRST;
  if (slot.info.rank() != 4 || slot.layout != other) return {slot.buffer, slot.info};
  return {slot.buffer,
          channels_first ? slot.info.channels_last() : slot.info.in_order({0, 3, 1, 2})};
}

TensorView Runtime::input_view(const Slot& input) const {
  if (input.buffer == nullptr && !may_read(session_->plan(), input.name)) {
    static constexpr std::int64_t kAnyElement = 0;
    return {&kAnyElement, input.info.with_strides(Dims::filled(input.info.rank(), 0))};
  }
  require(input.bytes >= input.info.bytes(), "input \"{}\" has a buffer of {} bytes; {} takes {}",
          input.name, input.bytes, input.info, input.info.bytes());
  return view_of(input);
}

TensorView Runtime::output_view(const Slot& output) const {
  if (output.bytes >= output.info.bytes()) return view_of(output);
  throw Failure(NNFW_STATUS_INSUFFICIENT_OUTPUT_SIZE,
                message("output \"{}\" has a buffer of {} bytes; {} takes {}", output.name,
                        output.bytes, output.info, output.info.bytes()));
}

// Outputs are written in place, unless their shapes are known only after the run.
void Runtime::execute() {
  if (!session_) compile_model();
  infer_outputs();
  const bool in_place = !is_split(session_->plan());
  input_bindings_.clear();
  for (const Slot& input : inputs_) input_bindings_.emplace_back(input.name, input_view(input));
  output_bindings_.clear();
  for (const Slot& output : outputs_) {
    if (output.buffer && in_place) output_bindings_.emplace_back(output.name, output_view(output));
  }
  has_run_ = false;
  session_->run(input_bindings_, output_bindings_);
  has_run_ = true;
  for (Slot& output : outputs_) {
    if (output.buffer == nullptr || in_place) continue;
    const TensorView result = session_->output(output.name);
    output.info = result.info.row_major();
    copy_elements(result, output_view(output));
  }
}

void Runtime::run() {
  expect({Stage::PREPARED});
  execute();
}

void Runtime::run_async() {
  expect({Stage::PREPARED});
  running_ =
      starting_threads([&] { return std::async(std::launch::async, [this] { execute(); }); });
  stage_ = Stage::RUNNING;
}

void Runtime::await() {
  require(stage_ == Stage::RUNNING, "there is no run to wait for");
  running_.wait();
  stage_ = Stage::PREPARED;
  running_.get();
}

}  // namespace weft::nnfw
