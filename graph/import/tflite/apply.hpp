// Brings an operator's tensors into the form that its translator takes, and the results back.
#pragma once

#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {

// Whether the operator runs as dequantise, float32, quantise.
bool runs_in_reals(const Translator& translator, const Operator& op);

// Whether an input is a constant that the operator takes in float32, and the file stores otherwise.
bool is_narrow_constant(const Operator& op, const Value& x);
// Such a constant in float32.
Value real_weights(const Operator& op, const Value& weights);

// The operator's results, quantised as the file declares. Throws if it declares other types.
Values apply(const Translator& translator, Operator op, bool in_reals);

}  // namespace weft::tflite
