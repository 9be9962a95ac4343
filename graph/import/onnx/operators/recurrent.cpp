// RNN, GRU and LSTM. Inputs: X, W, R, B, the sequences' lengths, the first hidden state, and for an
// LSTM the first cell state and the peepholes.
#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/recurrent.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

using Names = std::vector<std::string>;

struct Kind {
  Recurrence (*layer)(const Value&, const RecurrentWeights&, const RecurrentOptions&);
  Names activations;  // The defaults of one direction.
};

// Hands out the values of `activation_alpha` or `activation_beta`, to those that take one.
class Parameters {
 public:
  Parameters(Node& node, const std::string& name)
      : values_(node.attribute<std::vector<float>>(name).value_or(std::vector<float>{})) {}

  float next(float otherwise) { return used_ < values_.size() ? values_[used_++] : otherwise; }

 private:
  std::vector<float> values_;
  std::size_t used_ = 0;
};

Activation activation_named(const std::string& name, Parameters& alphas, Parameters& betas) {
  using X = const Value&;
  if (name == "Relu") return [](X x) { return relu(x); };
  if (name == "Tanh") return [](X x) { return tanh(x); };
  if (name == "Sigmoid") return [](X x) { return sigmoid(x); };
  if (name == "Softplus") return [](X x) { return softplus(x); };
  if (name == "Softsign") return [](X x) { return x / (abs(x) + 1); };
  if (name == "Elu") return [a = alphas.next(1)](X x) { return elu(x, a); };
  if (name == "LeakyRelu") return [a = alphas.next(0.01F)](X x) { return leaky_relu(x, a); };
  if (name == "ThresholdedRelu") {
    return [a = alphas.next(1)](X x) { return where(greater(x, a), x, 0); };
  }
  if (name == "HardSigmoid") {
    return [a = alphas.next(0.2F), b = betas.next(0.5F)](X x) { return hard_sigmoid(x, a, b); };
  }
  if (name == "Affine") return [a = alphas.next(1), b = betas.next(0)](X x) { return x * a + b; };
  require(name == "ScaledTanh", "the activation {} is not supported", name);
  return [a = alphas.next(1), b = betas.next(1)](X x) { return tanh(x * b) * a; };
}

// The options of each direction, without their values.
std::vector<RecurrentOptions> directions_of(Node& node, const Kind& kind) {
  const int direction = node.choice("direction", {"forward", "reverse", "bidirectional"});
  std::vector<RecurrentOptions> all(direction == 2 ? 2 : 1);
  const std::size_t count = kind.activations.size();
  const std::optional<Names> names = node.attribute<Names>("activations");
  require(!names || names->size() >= count * all.size(), "it has {} activations; expected {}",
          names ? names->size() : 0, count * all.size());
  const std::optional<float> clip = node.attribute<float>("clip");
  Parameters alphas(node, "activation_alpha");
  Parameters betas(node, "activation_beta");
  for (std::size_t index = 0; index < all.size(); ++index) {
    RecurrentOptions& options = all[index];
    options.reverse = direction == 1 || index == 1;
    options.reset_after_product = kind.layer == gru && node.flag("linear_before_reset");
    options.couple_gates = kind.layer == lstm && node.flag("input_forget");
    Activation* const slots[] = {count == 1 ? &options.candidate : &options.gate,
                                 &options.candidate, &options.output};
    for (std::size_t i = 0; i < count; ++i) {
      const std::string& name = names ? (*names)[index * count + i] : kind.activations[i];
      const Activation plain = activation_named(name, alphas, betas);
      const auto clipped = [=](const Value& x) { return plain(clamp(x, -*clip, *clip)); };
      *slots[i] = clip && slots[i] != &options.output ? clipped : plain;
    }
  }
  return all;
}

// Each direction's part of an input; empty values if it is left out.
Values by_direction(const Node& node, std::size_t input, std::size_t count, std::int64_t axis = 0) {
  if (!node.optional_input(input)) return Values(count);
  Values parts = unstack(node.input(input), axis);
  require(parts.size() == count, "input {} has {} directions; expected {}", input, parts.size(),
          count);
  return parts;
}

// One direction needs no copy.
Value stacked(const Values& parts, int axis) {
  if (parts.size() > 1) return stack(parts, axis);
  return reshape(parts[0], spliced(parts[0].shape(), axis, 0, {1}));
}

Values translate_recurrence(Node& node, const Kind& kind) {
  for (const std::size_t input : {0, 1, 2})
    require_rank(node.input(input).info(), message("input {}", input), 3, 3);
  const Shape recurrence = node.input(2).shape();
  require(node.integer("hidden_size", recurrence[2]) == recurrence[2],
          "hidden_size does not match R, of shape {}", recurrence);
  const int batch_first = node.flag("layout") ? 1 : 0;
  const Value x = batch_first ? transpose(node.input(0), {1, 0, 2}) : node.input(0);

  std::vector<RecurrentOptions> directions = directions_of(node, kind);
  Values outputs;
  Values hidden;
  Values cells;
  for (std::size_t index = 0; index < directions.size(); ++index) {
    const auto part = [&](std::size_t input, int axis = 0) {
      return by_direction(node, input, directions.size(), axis)[index];
    };
    const Values biases = part(3) ? unstack(reshape(part(3), {2, recurrence[1]})) : Values(2);
    RecurrentOptions& options = directions[index];
    options.lengths = node.optional_input(4);
    options.first = {part(5, batch_first), part(6, batch_first)};
    const Recurrence result =
        kind.layer(x, {part(1), part(2), biases[0], biases[1], part(7)}, options);
    outputs.push_back(result.outputs);
    hidden.push_back(result.last.hidden);
    cells.push_back(result.last.cell);
  }
  const Value y = stacked(outputs, 1);
  return {batch_first ? transpose(y, {2, 0, 1, 3}) : y, stacked(hidden, batch_first),
          cells[0] ? stacked(cells, batch_first) : Value{}};
}

Translator recurrent(const Kind& kind) {
  return {[kind](Node& node) { return translate_recurrence(node, kind); }};
}

}  // namespace

Translators recurrent_translators() {
  return {
      {"GRU", recurrent({gru, {"Sigmoid", "Tanh"}})},
      {"LSTM", recurrent({lstm, {"Sigmoid", "Tanh", "Tanh"}})},
      {"RNN", recurrent({rnn, {"Tanh"}})},
  };
}

}  // namespace weft::onnx
