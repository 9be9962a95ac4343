// RNN, GRU and LSTM, unrolled over the sequence. Inputs: X, W, R, B, the sequences' lengths, the
// first hidden state, and for an LSTM the first cell state and the peepholes.
#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>

#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/import/onnx/operators/precision.hpp"
#include "graph/import/onnx/translators.hpp"

namespace weft::onnx {
namespace {

// One direction of a node.
struct Cell {
  std::int64_t size;
  Value recurrence;       // [gates x size, size]
  Value recurrence_bias;  // [gates x size], or empty.
  Value peepholes;
  std::vector<std::string> activations;
  std::optional<float> clip;
  bool linear_before_reset;

  // Gates `first` to `last` of something that has them side by side along `axis`.
  Value gates(const Value& x, std::int64_t first, std::int64_t last, std::int64_t axis = -1) const {
    return x ? slice(x, {.start = {first * size}, .stop = {last * size}, .axes = {axis}}) : x;
  }
  Value gate(const Value& x, std::int64_t index) const { return gates(x, index, index + 1); }

  Value activate(std::size_t which, const Value& sum) const {
    const Value x = clip ? clamp(sum, -*clip, *clip) : sum;
    const std::string& name = activations[which];
    if (name == "Sigmoid") return sigmoid(x);
    if (name == "Tanh") return tanh(x);
    require(name == "Relu", "the activation {} is not supported", name);
    return relu(x);
  }
};

// From the input's share of the gates and the states, to the next states.
using Step = Values (*)(const Cell&, const Value&, const Values&);

Values rnn_step(const Cell& cell, const Value& x, const Values& state) {
  return {cell.activate(0, linear(state[0], cell.recurrence, cell.recurrence_bias) + x)};
}

// The gates are update, reset and hidden.
Values gru_step(const Cell& cell, const Value& x, const Values& state) {
  const auto recur = [&](const Value& h, int first, int last) {
    return linear(h, cell.gates(cell.recurrence, first, last, 0),
                  cell.gates(cell.recurrence_bias, first, last));
  };
  const Value both = cell.activate(0, recur(state[0], 0, 2) + cell.gates(x, 0, 2));
  const Value reset = cell.gate(both, 1);
  const Value past =
      cell.linear_before_reset ? reset * recur(state[0], 2, 3) : recur(reset * state[0], 2, 3);
  const Value hidden = cell.activate(1, past + cell.gate(x, 2));
  return {hidden + cell.gate(both, 0) * (state[0] - hidden)};
}

// The gates are input, output, forget and cell; so are the peepholes, without the last.
Values lstm_step(const Cell& cell, const Value& x, const Values& state) {
  const Value sums = linear(state[0], cell.recurrence, cell.recurrence_bias) + x;
  const auto gate = [&](int index, const Value& memory) {
    const Value sum = cell.gate(sums, index);
    return cell.activate(0, cell.peepholes ? sum + cell.gate(cell.peepholes, index) * memory : sum);
  };
  const Value memory =
      gate(2, state[1]) * state[1] + gate(0, state[1]) * cell.activate(1, cell.gate(sums, 3));
  Cell unclipped = cell;
  unclipped.clip.reset();
  return {gate(1, memory) * unclipped.activate(2, memory), memory};
}

struct Kind {
  Step step;
  std::int64_t gates;
  std::size_t states;
  std::vector<std::string> activations;
};

class Recurrence {
 public:
  Recurrence(Node& node, const Kind& kind)
      : node_(node),
        kind_(kind),
        batch_first_(node.flag("layout")),
        direction_(node.choice("direction", {"forward", "reverse", "bidirectional"})) {
    require(!node.flag("input_forget"), "input_forget is not supported");
    for (const std::size_t input : {0, 1, 2})
      require_rank(node.input(input).info(), message("input {}", input), 3, 3);
    require(node.input(1).shape()[0] == directions(), "W has shape {}; expected {} directions",
            node.input(1).shape(), directions());
  }

  // Y, and then each last state.
  Values outputs() {
    std::vector<Values> by_output(1 + kind_.states);
    for (int direction = 0; direction < directions(); ++direction) {
      const Values results = run(direction);
      for (std::size_t i = 0; i < results.size(); ++i) by_output[i].push_back(results[i]);
    }
    const Value y = stack(by_output[0], 1);
    Values outputs{batch_first_ ? transpose(y, {2, 0, 1, 3}) : y};
    for (std::size_t i = 1; i < by_output.size(); ++i)
      outputs.push_back(stack(by_output[i], batch_first_ ? 1 : 0));
    for (Value& output : outputs) output = as_type(output, node_.input(0).info().type);
    return outputs;
  }

 private:
  int directions() const { return direction_ == 2 ? 2 : 1; }

  Value part(std::size_t input, int direction, std::int64_t axis = 0) const {
    if (!node_.optional_input(input)) return {};
    const Values parts = unstack(widened(node_.input(input)), axis);
    require(std::ssize(parts) == directions(), "input {} has {} directions; expected {}", input,
            parts.size(), directions());
    return parts[direction];
  }

  Cell cell_for(int direction) {
    const std::int64_t size = node_.input(2).shape()[2];
    require(node_.integer("hidden_size", size) == size, "hidden_size does not match R, of shape {}",
            node_.input(2).shape());
    Cell cell{size,
              part(2, direction),
              {},
              part(7, direction),
              kind_.activations,
              node_.attribute<float>("clip"),
              node_.flag("linear_before_reset")};
    cell.recurrence_bias = cell.gates(part(3, direction), kind_.gates, 2 * kind_.gates);
    if (const auto names = node_.attribute<std::vector<std::string>>("activations")) {
      const auto count = std::ssize(kind_.activations);
      require(std::ssize(*names) >= count * directions(), "it has {} activations; expected {}",
              names->size(), count * directions());
      cell.activations.assign(names->begin() + direction * count,
                              names->begin() + (direction + 1) * count);
    }
    return cell;
  }

  Values run(int direction) {
    const Cell cell = cell_for(direction);
    const Value x = widened(batch_first_ ? transpose(node_.input(0), {1, 0, 2}) : node_.input(0));
    const Values steps =
        unstack(linear(x, part(1, direction), cell.gates(part(3, direction), 0, kind_.gates)));
    const std::int64_t batch = x.shape()[1];
    Values state;
    for (std::size_t i = 0; i < kind_.states; ++i) {
      const Value first = part(5 + i, direction, batch_first_ ? 1 : 0);
      state.push_back(first ? first : Tensor(TensorInfo{x.info().type, {batch, cell.size}}));
    }

    Values y(steps.size());
    for (std::size_t done = 0; done < steps.size(); ++done) {
      const std::size_t time = direction_ == 1 || direction == 1 ? steps.size() - 1 - done : done;
      Values next = kind_.step(cell, steps[time], state);
      y[time] = next[0];
      if (node_.optional_input(4)) {
        // A sequence that has ended keeps its state and gives zeros.
        const Value running = less(Tensor({}, std::vector{static_cast<std::int32_t>(time)}),
                                   reshape(node_.input(4), {batch, 1}));
        for (std::size_t i = 0; i < next.size(); ++i) next[i] = where(running, next[i], state[i]);
        y[time] = where(running, y[time], 0.0F);
      }
      state = next;
    }
    state.insert(state.begin(), stack(y));
    return state;
  }

  Node& node_;
  const Kind& kind_;
  bool batch_first_;
  int direction_;
};

Translator recurrent(const Kind& kind) {
  return {[kind](Node& node) { return Recurrence(node, kind).outputs(); }};
}

}  // namespace

Translators recurrent_translators() {
  return {
      {"GRU", recurrent({gru_step, 3, 1, {"Sigmoid", "Tanh"}})},
      {"LSTM", recurrent({lstm_step, 4, 2, {"Sigmoid", "Tanh", "Tanh"}})},
      {"RNN", recurrent({rnn_step, 1, 1, {"Tanh"}})},
  };
}

}  // namespace weft::onnx
