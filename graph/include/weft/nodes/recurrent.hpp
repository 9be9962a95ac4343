// Recurrent layers over a sequence x [T, B, I] in f32, f16 or bf16 and any layout, with a state of
// H features. They compute in f32: one product takes in all steps, and the rest is unrolled over T.
// They throw `Error` if a type or a shape does not fit, or on a member that the layer does not
// have.
#pragma once

#include <functional>

#include <weft/value.hpp>

#pragma GCC visibility push(default)
namespace weft {

/// The parameters of one direction, in the type of the sequence. Its G gates lie one after another.
struct RecurrentWeights {
  Value input = {};            ///< W: [G H, I].
  Value recurrence = {};       ///< R: [G H, H].
  Value input_bias = {};       ///< [G H], or `{}` for none; added to W x.
  Value recurrence_bias = {};  ///< [G H], or `{}` for none; added to R h.
  Value peepholes = {};  ///< LSTM only: [3 H] for the input, output and forget gates, or `{}`.
};

/// What a layer carries from step to step, in the type of the sequence.
struct RecurrentState {
  Value hidden = {};  ///< h: [B, H]. As a first state, `{}` stands for zeros.
  Value cell = {};    ///< LSTM only: c, likewise.
};

/// An element-wise function of the graph API; an empty one stands for the default.
using Activation = std::function<Value(const Value&)>;

/// How a layer runs.
struct RecurrentOptions {
  bool reverse = false;       ///< Starts at the last step. The outputs keep the input's order.
  RecurrentState first = {};  ///< The state before the first step.
  /// [B] integers, or `{}` if all sequences have T steps. Past its length a sequence keeps its
  /// state and gives zeros.
  Value lengths = {};
  Activation gate = {};       ///< f below; `sigmoid` by default.
  Activation candidate = {};  ///< g below; `tanh` by default.
  Activation output = {};     ///< The LSTM's k below; `tanh` by default.
  /// For a GRU: applies r to R h and its bias, as PyTorch and Keras do, and not to h.
  bool reset_after_product = false;
  bool couple_gates = false;  ///< For an LSTM: the forget gate is 1 - i, and its weights go unused.
  float cell_limit = 0;       ///< For an LSTM: if positive, c is clamped to this magnitude.
};

/// What a layer gives, in the type of the sequence.
struct Recurrence {
  Value outputs = {};        ///< h after each step: [T, B, H].
  RecurrentState last = {};  ///< The state after the last step.
};

/// h = g(W x + R h). Layer type "rnn".
Recurrence rnn(const Value& x, const RecurrentWeights& weights,
               const RecurrentOptions& options = {});

/// Gated recurrent units, with gates in the order z, r, n. Layer type "gru".
/// z and r are f(W x + R h); n = g(W x + R (r h)); h = (1 - z) n + z h.
Recurrence gru(const Value& x, const RecurrentWeights& weights,
               const RecurrentOptions& options = {});

/// Long short-term memory, with gates in the order input, output, forget, cell. Layer type "lstm".
/// The first three are f(W x + R h + peephole c), the output gate with the new c.
/// c = forget c + input g(W x + R h); h = output k(c).
Recurrence lstm(const Value& x, const RecurrentWeights& weights,
                const RecurrentOptions& options = {});

}  // namespace weft
#pragma GCC visibility pop
