// RNNs and LSTMs, over one step or a sequence. As in LiteRT, a state that is a variable of the file
// lasts from run to run.
#include <weft/weft.hpp>

#include "compute/shape_rules.hpp"
#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {
namespace {

using Op = Operator&;

// Where one direction's parameters and states begin among the inputs.
struct Direction {
  std::size_t weights;
  std::size_t states;
  bool reverse = false;
};

// From [T, B, I] to [T, B, H].
using Recur = Value (*)(Op, const Value&, const Direction&);

// Older files give an empty tensor for one that they leave out.
Value given(Op op, std::size_t index) {
  const Value x = op.optional_input(index);
  return x && x.info().count() > 0 ? x : Value{};
}

void refuse_inputs(Op op, std::size_t first, std::size_t end, std::string_view what) {
  for (std::size_t index = first; index < end; ++index) {
    if (given(op, index)) throw Unsupported(message("{} is not supported", what));
  }
}

// The state that input `index` stands for, before the first step of `x`.
Value first_state(Op op, std::size_t index, const Value& x, const RecurrentWeights& weights) {
  if (!op.states.contains(index)) return given(op, index);
  require_rank(weights.recurrence.info(), "the recurrent weights", 2, 2);
  return op.states[index].read(x, {x.info().type, {x.shape()[1], weights.recurrence.shape()[1]}});
}

Value keep_last_states(Op op, const Direction& at, const Recurrence& result) {
  const auto keep = [&](std::size_t index, const Value& last) {
    if (last && op.states.contains(index)) op.states[index].write(last);
  };
  keep(at.states, result.last.hidden);
  keep(at.states + 1, result.last.cell);
  return result.outputs;
}

Value run_rnn(Op op, const Value& x, const Direction& at, int activation_field) {
  const RecurrentWeights weights{op.input(at.weights), op.input(at.weights + 1),
                                 given(op, at.weights + 2)};
  const RecurrentOptions options{.reverse = at.reverse,
                                 .first = {first_state(op, at.states, x, weights)},
                                 .candidate = op.activation(activation_field)};
  return keep_last_states(op, at, rnn(x, weights, options));
}

Value run_sequence_rnn(Op op, const Value& x, const Direction& at) { return run_rnn(op, x, at, 1); }

// TFLite has a tensor for each gate, in the order input, forget, cell, output; the cell has no
// peephole. Without one for the input, that gate is 1 - sigmoid(z) = sigmoid(-z) of the forget
// gate's z.
Value joined_gates(Op op, std::size_t first, bool has_cell = true) {
  const Value& forget = op.input(first + 1);
  Values gates{given(op, first) ? op.input(first) : -forget, op.input(first + (has_cell ? 3 : 2)),
               forget};
  if (has_cell) gates.push_back(op.input(first + 2));
  return concat(gates, 0);
}

Value run_lstm(Op op, const Value& x, const Direction& at) {
  enum { kInput = 0, kRecurrence = 4, kPeepholes = 8, kBias = 11, kProjection = 15, kEnd = 17 };
  refuse_inputs(op, at.weights + kProjection, at.weights + kEnd, "a projection");
  op.ignore({2});  // The projection's limit.
  RecurrentWeights weights{joined_gates(op, at.weights + kInput),
                           joined_gates(op, at.weights + kRecurrence),
                           joined_gates(op, at.weights + kBias)};
  if (given(op, at.weights + kPeepholes + 1)) {
    weights.peepholes = joined_gates(op, at.weights + kPeepholes, false);
  }
  const RecurrentOptions options{
      .reverse = at.reverse,
      .first = {first_state(op, at.states, x, weights), first_state(op, at.states + 1, x, weights)},
      .candidate = op.activation(0),
      .output = op.activation(0),
      .couple_gates = !given(op, at.weights + kInput),
      .cell_limit = op.option<float>(1)};
  return keep_last_states(op, at, lstm(x, weights, options));
}

Value run_single_lstm(Op op, const Value& x, const Direction& at) {
  refuse_inputs(op, 20, 24, "layer normalisation");
  return run_lstm(op, x, at);
}

Value over_sequence(Op op, Recur recur, const Direction& at, bool time_major) {
  require_rank(op.input(0).info(), "the input", 3, 3);
  if (time_major) return recur(op, op.input(0), at);
  return transpose(recur(op, transpose(op.input(0), {1, 0, 2}), at), {1, 0, 2});
}

Values both_ways(Op op, Recur recur, const Direction& forward, Direction backward, bool time_major,
                 bool merged) {
  backward.reverse = true;
  const Values both{over_sequence(op, recur, forward, time_major),
                    over_sequence(op, recur, backward, time_major)};
  return merged ? Values{concat(both, 2)} : both;
}

// Each of these ignores the option that says how a dynamic-range kernel rounds its input.

Value rnn_step(Op op) {
  op.ignore({1});
  return unstack(run_rnn(op, stack({op.input(0)}), {1, 4}, 0)).front();
}

Value rnn_sequence(Op op) {
  op.ignore({2});
  return over_sequence(op, run_sequence_rnn, {1, 4}, op.flag(0));
}

Values rnn_both_ways(Op op) {
  op.ignore({3});
  refuse_inputs(op, 9, 12, "an auxiliary input");
  return both_ways(op, run_sequence_rnn, {1, 4}, {5, 8}, op.flag(0), op.flag(2));
}

Value lstm_step(Op op) {
  op.ignore({4});
  op.choice(3, "kernel type", 1);
  return unstack(run_single_lstm(op, stack({op.input(0)}), {1, 18})).front();
}

Value lstm_sequence(Op op) {
  op.ignore({4});
  op.choice(5, "diagonal recurrence", 1);
  return over_sequence(op, run_single_lstm, {1, 18}, op.flag(3));
}

Values lstm_both_ways(Op op) {
  op.ignore({5});
  refuse_inputs(op, 39, 48, "an auxiliary input");
  return both_ways(op, run_lstm, {1, 35}, {18, 37}, op.flag(4, true), op.flag(3));
}

}  // namespace

Translators recurrent_translators() {
  return {
      {"BIDIRECTIONAL_SEQUENCE_LSTM", {lstm_both_ways}},
      {"BIDIRECTIONAL_SEQUENCE_RNN", {rnn_both_ways}},
      {"LSTM", single(lstm_step)},
      {"RNN", single(rnn_step)},
      {"UNIDIRECTIONAL_SEQUENCE_LSTM", single(lstm_sequence)},
      {"UNIDIRECTIONAL_SEQUENCE_RNN", single(rnn_sequence)},
  };
}

}  // namespace weft::tflite
