#include "graph/import/tflite/subgraph.hpp"

#include <algorithm>
#include <utility>

#include <weft/graph.hpp>
#include <weft/layer.hpp>

#include "compute/budget.hpp"
#include "graph/import/model_file.hpp"
#include "graph/import/tflite/apply.hpp"

namespace weft::tflite {
namespace {

const Translator& translator_for(const std::string& type) {
  static const Translators all = [] {
    Translators merged;
    for (const auto family :
         {arithmetic_translators, control_translators, detection_translators, indexing_translators,
          network_translators, recurrent_translators, reduction_translators, shape_translators,
          slice_translators, spectrum_translators}) {
      merged.merge(family());
    }
    return merged;
  }();
  const auto found = all.find(type);
  require(found != all.end(), "the operator is not supported");
  return found->second;
}

bool are_same_constants(const Values& a, const Values& b) {
  return !a.empty() && std::ranges::equal(a, b, [](const Value& x, const Value& y) {
    return x.constant() == y.constant() && (x.constant() != nullptr || (!x && !y));
  });
}

// For an operator whose inputs are not known yet: tries it on those that the file declares. They
// may be unlike the real ones, so only a refusal that holds for any is passed on.
void check_apart(const Translator& translator, Operator op, const OperatorRecord& record) {
  Graph scratch;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const TensorRecord& declared = op.declared_inputs[i];
    if (record.inputs[i] < 0 || declared.is_variable || op.inputs[i].constant()) continue;
    op.inputs[i] = scratch.input_like(std::to_string(i), declared.info);
  }
  try {
    apply(translator, op, runs_in_reals(translator, op));
  } catch (const Error& error) {
    pass_on_if_final(error);
    if (dynamic_cast<const Unsupported*>(&error) != nullptr) throw;
  }
}

}  // namespace

Subgraph::Subgraph(std::shared_ptr<const MappedFile> file, std::int64_t index, int depth)
    : contents_(std::move(file), index), depth_(depth) {
  for (OperatorRecord& record : contents_.operators()) steps_.push_back({std::move(record)});
}

Values Subgraph::operator()(const Values& arguments) {
  const std::vector<std::int32_t> inputs = contents_.inputs();
  require(arguments.size() == inputs.size(), "a subgraph is given {} inputs; it takes {}",
          arguments.size(), inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) values_[inputs[i]] = arguments[i];
  // Each call reads every step anew, which takes as long as adding a few nodes. The call itself
  // counts too, since a subgraph may be empty.
  constexpr std::size_t kNodesPerStep = 3;
  if (depth_ > 0) spend_nodes(kNodesPerStep * (steps_.size() + 1));
  add_steps();

  Values outputs;
  for (const std::int32_t index : contents_.outputs()) {
    require(static_cast<bool>(outputs.emplace_back(value_of(index))),
            "nothing gives the output \"{}\"", contents_.name(index));
  }
  return outputs;
}

void Subgraph::add_steps() {
  std::vector<std::string> problems;
  for (Step& step : steps_) {
    try {
      add(step, !problems.empty());
    } catch (const Error& error) {
      pass_on_if_final(error);
      const std::vector<std::int32_t>& outputs = step.record.outputs;
      for (const std::int32_t output : outputs) values_[output] = {};
      problems.push_back(message("node \"{}\" ({}): {}",
                                 outputs.empty() ? "" : contents_.name(outputs.front()),
                                 step.record.type, error.what()));
      // Lists within lists would multiply with each level of calls.
      if (depth_ > 1) break;
    }
  }
  fail_on_untranslated(problems);
}

// Empty unless the tensor is a constant or has been computed.
Value Subgraph::value_of(std::int32_t tensor) {
  if (const auto known = values_.find(tensor); known != values_.end()) return known->second;
  Tensor constant = contents_.constant(tensor);
  return constant.data == nullptr ? Value{} : values_[tensor] = std::move(constant);
}

Operator Subgraph::bind(const OperatorRecord& record) {
  Operator op{{}, {}, {}, record.options, record.custom_options, contents_.file(), depth_};
  for (const std::int32_t index : record.inputs) {
    op.inputs.push_back(index < 0 ? Value{} : value_of(index));
    op.declared_inputs.push_back(index < 0 ? TensorRecord{} : contents_.tensor(index));
    const TensorRecord& declared = op.declared_inputs.back();
    if (!declared.is_variable) continue;
    require(depth_ == 0, "it has the state \"{}\" in a called subgraph, which is not supported",
            declared.name);
    require(used_variables_.insert(index).second,
            "it shares the state \"{}\" with another node, which is not supported", declared.name);
    op.states[op.inputs.size() - 1] = {};
  }
  require(!record.outputs.empty(), "it has no output");
  for (const std::int32_t index : record.outputs) {
    op.declared_outputs.push_back(contents_.tensor(index));
  }
  return op;
}

Value Subgraph::cached_reals(const Operator& op, const Value& codes) {
  RealWeights& cached = real_weights_[codes.constant()];
  if (!cached.reals) cached = {codes, real_weights(op, codes)};
  return cached.reals;
}

// Once, and not each time that a layer is built.
void Subgraph::dequantize_weights(Operator& op) {
  Values inputs = op.inputs;
  for (Value& x : inputs) {
    if (is_narrow_constant(op, x)) x = cached_reals(op, x);
  }
  op.inputs = inputs;
}

void Subgraph::add(Step& step, bool after_failure) {
  const OperatorRecord& record = step.record;
  const Translator& translator = translator_for(record.type);
  Operator op = bind(record);
  if (are_same_constants(op.inputs, step.latest_inputs)) return;  // Its results still hold.
  step.latest_inputs = op.inputs;
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    const TensorRecord& declared = op.declared_inputs[i];
    if (op.inputs[i] || record.inputs[i] < 0 || declared.is_variable) continue;
    require(after_failure, "nothing before it gives its input \"{}\"", declared.name);
    for (const std::int32_t output : record.outputs) values_[output] = {};
    return check_apart(translator, op, record);
  }

  const Values results = add_as_layer(translator, std::move(op), record);
  for (std::size_t i = 0; i < results.size(); ++i) values_[record.outputs[i]] = results[i];
}

Values Subgraph::add_as_layer(const Translator& translator, Operator op,
                              const OperatorRecord& record) {
  const bool in_reals = runs_in_reals(translator, op);
  if (in_reals) dequantize_weights(op);
  const Values arguments = std::exchange(op.inputs, {});
  const auto build = [&translator, op, in_reals](const Values& given) {
    Operator bound = op;
    bound.inputs = given;
    return apply(translator, bound, in_reals);
  };
  Layer layer{.build = build,
              .name = op.declared_outputs.front().name,
              .type = record.type,
              .reads_values = translator.parameters};
  if (std::optional<Values> results = try_to_add(layer, arguments)) return *results;
  op.inputs = arguments;
  check_apart(translator, op, record);
  for (const TensorRecord& output : op.declared_outputs) layer.examples.push_back(output.info);
  return add_layer(layer, arguments);
}

}  // namespace weft::tflite
