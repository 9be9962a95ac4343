#include <weft/layer.hpp>
#include <weft/nodes/composite.hpp>
#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/elementwise.hpp>
#include <weft/nodes/recurrent.hpp>

#include "compute/budget.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/nodes/precision.hpp"

namespace weft {
namespace {

using Values = std::vector<Value>;

// What all steps share. A layer may use only its arguments, so the options here hold no values.
struct Cell {
  std::int64_t size;
  RecurrentOptions options;
  Value recurrence = {};
  Value recurrence_bias = {};
  Value peepholes = {};

  // Gates `first` up to `last` of something that has them side by side along `axis`.
  Value gates(const Value& x, std::int64_t first, std::int64_t last, std::int64_t axis = -1) const {
    return x ? slice(x, {.start = {first * size}, .stop = {last * size}, .axes = {axis}}) : x;
  }
  Value gate(const Value& x, std::int64_t index) const { return gates(x, index, index + 1); }
  Value recur(const Value& hidden) const { return linear(hidden, recurrence, recurrence_bias); }
};

// From the input's share of the gates and the states, to the next states.
using Step = Values (*)(const Cell&, const Value&, const Values&);

Values rnn_step(const Cell& cell, const Value& x, const Values& state) {
  return {cell.options.candidate(cell.recur(state[0]) + x)};
}

Values gru_step(const Cell& cell, const Value& x, const Values& state) {
  const Value all = cell.options.reset_after_product ? cell.recur(state[0]) : Value{};
  const auto recur = [&](const Value& hidden, int first, int last) {
    return linear(hidden, cell.gates(cell.recurrence, first, last, 0),
                  cell.gates(cell.recurrence_bias, first, last));
  };
  const Value sums = (all ? cell.gates(all, 0, 2) : recur(state[0], 0, 2)) + cell.gates(x, 0, 2);
  const Value update = cell.options.gate(cell.gate(sums, 0));
  const Value reset = cell.options.gate(cell.gate(sums, 1));
  const Value past = all ? reset * cell.gate(all, 2) : recur(reset * state[0], 2, 3);
  const Value candidate = cell.options.candidate(past + cell.gate(x, 2));
  return {candidate + update * (state[0] - candidate)};
}

Values lstm_step(const Cell& cell, const Value& x, const Values& state) {
  enum { kInput, kOutput, kForget, kCell };
  const RecurrentOptions& options = cell.options;
  const Value sums = cell.recur(state[0]) + x;
  const auto gate = [&](int index, const Value& memory) {
    const Value sum = cell.gate(sums, index);
    return options.gate(cell.peepholes ? sum + cell.gate(cell.peepholes, index) * memory : sum);
  };
  const Value input = gate(kInput, state[1]);
  const Value forget = options.couple_gates ? 1 - input : gate(kForget, state[1]);
  Value memory = forget * state[1] + input * options.candidate(cell.gate(sums, kCell));
  if (options.cell_limit > 0) memory = clamp(memory, -options.cell_limit, options.cell_limit);
  return {gate(kOutput, memory) * options.output(memory), memory};
}

struct Kind {
  const char* type;
  Step step;
  std::int64_t gates;
  int states;
  std::int64_t least_nodes;  // Of one step, with cutting its input and joining its output.
};

// From the input's share of all steps and the first states, to the outputs and the last states.
Values unroll(const Kind& kind, const Cell& cell, const Value& sums, const Value& lengths,
              Values state) {
  const Shape shape{sums.shape()[1], cell.size};
  for (Value& first : state) {
    if (!first) first = Tensor(TensorInfo{DataType::F32, shape});
    require_shape(first.info(), message("{}: a first state", kind.type), shape);
  }
  if (lengths) require_shape(lengths.info(), message("{}: the lengths", kind.type), {shape[0]});
  const Value ends = lengths ? reshape(cast(lengths, DataType::I32), {shape[0], 1}) : lengths;

  require_room_for_nodes(kind.least_nodes * sums.shape()[0]);
  Values steps = unstack(sums);
  for (std::size_t done = 0; done < steps.size(); ++done) {
    const std::size_t time = cell.options.reverse ? steps.size() - 1 - done : done;
    Values next = kind.step(cell, steps[time], state);
    steps[time] = next[0];
    if (ends) {
      const Value running = less(Tensor({}, std::vector{static_cast<std::int32_t>(time)}), ends);
      steps[time] = where(running, next[0], 0.0F);
      for (int i = 0; i < kind.states; ++i) next[i] = where(running, next[i], state[i]);
    }
    state = next;
  }
  const TensorInfo nothing{DataType::F32, {0, shape[0], shape[1]}};
  state.insert(state.begin(), steps.empty() ? Value(Tensor(nothing)) : stack(steps));
  return state;
}

// Gives H.
std::int64_t check_operands(const Kind& kind, const TensorInfo& x, const RecurrentWeights& weights,
                            const RecurrentState& first) {
  const auto role = [&](const char* name) { return message("{}: the {}", kind.type, name); };
  require_type(x, role("input"), {DataType::F32, DataType::F16, DataType::BF16});
  require_rank(x, role("input"), 3, 3);
  require(weights.input && weights.recurrence, "{} or recurrence weights are missing",
          role("input"));
  require(kind.states == 2 || (!weights.peepholes && !first.cell),
          "{}: only an LSTM has peepholes and a cell state", kind.type);
  require_rank(weights.recurrence.info(), role("recurrence weights"), 2, 2);
  const std::int64_t size = weights.recurrence.shape()[1];
  const auto check = [&](const Value& value, const char* name, const Shape& shape) {
    if (!value) return;
    require_type(value.info(), role(name), {x.type});
    require_shape(value.info(), role(name), shape);
  };
  check(weights.input, "input weights", {kind.gates * size, x.shape[2]});
  check(weights.recurrence, "recurrence weights", {kind.gates * size, size});
  check(weights.input_bias, "input bias", {kind.gates * size});
  check(weights.recurrence_bias, "recurrence bias", {kind.gates * size});
  check(weights.peepholes, "peepholes", {3 * size});
  check(first.hidden, "first hidden state", {x.shape[1], size});
  check(first.cell, "first cell state", {x.shape[1], size});
  return size;
}

Cell cell_of(std::int64_t size, RecurrentOptions options) {
  options.first = {};
  options.lengths = {};
  if (!options.gate) options.gate = [](const Value& x) { return sigmoid(x); };
  if (!options.candidate) options.candidate = [](const Value& x) { return tanh(x); };
  if (!options.output) options.output = [](const Value& x) { return tanh(x); };
  return {size, options};
}

Recurrence add_recurrence(const Kind& kind, const Value& x, const RecurrentWeights& weights,
                          const RecurrentOptions& options) {
  enum { kX, kInput, kInputBias, kRecurrence, kRecurrenceBias, kPeepholes, kLengths, kStates };
  const DataType type = x.info().type;
  const Cell bare = cell_of(check_operands(kind, x.info(), weights, options.first), options);
  const auto build = [kind, bare, type](const Values& in) {
    const Cell cell{bare.size, bare.options, in[kRecurrence], in[kRecurrenceBias], in[kPeepholes]};
    Values results = unroll(kind, cell, linear(in[kX], in[kInput], in[kInputBias]), in[kLengths],
                            {in.begin() + kStates, in.begin() + kStates + kind.states});
    for (Value& result : results) result = cast(result, type);
    return results;
  };
  Values inputs{x,
                weights.input,
                weights.input_bias,
                weights.recurrence,
                weights.recurrence_bias,
                weights.peepholes,
                options.lengths,
                options.first.hidden,
                options.first.cell};
  for (Value& input : inputs) input = widened(input);
  const Values results = add_layer({.build = build, .type = kind.type}, inputs);
  return {results[0], {results[1], kind.states == 2 ? results[2] : Value{}}};
}

}  // namespace

Recurrence rnn(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options) {
  return add_recurrence({"rnn", rnn_step, 1, 1, 5}, x, weights, options);
}

Recurrence gru(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options) {
  return add_recurrence({"gru", gru_step, 3, 1, 16}, x, weights, options);
}

Recurrence lstm(const Value& x, const RecurrentWeights& weights, const RecurrentOptions& options) {
  return add_recurrence({"lstm", lstm_step, 4, 2, 16}, x, weights, options);
}

}  // namespace weft
