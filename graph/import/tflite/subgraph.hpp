#pragma once

#include <set>

#include "graph/import/tflite/operator.hpp"

namespace weft::tflite {

// Adds the operators of a subgraph to a graph, each as a layer.
class Subgraph {
 public:
  Subgraph(std::shared_ptr<const MappedFile> file, std::int64_t index, int depth = 0);

  // Gives the outputs, or throws one error that lists every operator that fails. A loop calls this
  // once a turn, and what follows from the same constants is computed only once.
  Values operator()(const Values& arguments);

 private:
  struct Step {
    OperatorRecord record;
    Values latest_inputs = {};
  };

  struct RealWeights {
    Value codes;  // Held, since their address is the key.
    Value reals;
  };

  void add_steps();
  void add(Step& step, bool after_failure);
  Values add_as_layer(const Translator& translator, Operator op, const OperatorRecord& record);
  Operator bind(const OperatorRecord& record);
  Value value_of(std::int32_t tensor);
  Value cached_reals(const Operator& op, const Value& codes);
  void dequantize_weights(Operator& op);

  Contents contents_;
  int depth_;
  std::vector<Step> steps_;
  std::map<std::int32_t, Value> values_;
  std::set<std::int32_t> used_variables_;
  std::map<const Tensor*, RealWeights> real_weights_;
};

}  // namespace weft::tflite
