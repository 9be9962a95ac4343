#pragma once

#include "tests/graph/graph_test.hpp"

namespace weft::test {

// A branching graph whose values are all [2, 4, 5, 5], with a random target on every node. The same
// seed gives the same nodes and weights, whatever the targets.
class RandomGraph {
 public:
  static Shape shape() { return {2, 4, 5, 5}; }

  RandomGraph(std::uint64_t seed, std::vector<TargetHint> targets)
      : random_(seed), placer_(~seed), targets_(std::move(targets)) {
    values_.push_back(graph.input_like("x", {DataType::F32, shape()}));
    for (auto left = random_.integer(4, 14); left > 0; --left) values_.push_back(grow());
    graph.output("y", values_.back());
    graph.output("z", any_value());
  }

  Graph graph;
  std::vector<std::pair<std::string, TargetHint>> placements;

 private:
  // Mostly the latest, so that chains form and fuse.
  Value any_value() {
    return random_.coin() ? values_.back() : values_[random_.integer(0, std::ssize(values_) - 1)];
  }

  // Neighbours tend to share a target, or little would fuse.
  Value placed(const Value& value) {
    if (placements.empty() || placer_.integer(0, 2) == 0) {
      target_ = targets_[placer_.integer(0, std::ssize(targets_) - 1)];
    }
    placements.emplace_back("node " + std::to_string(placements.size()), target_);
    return value.named(placements.back().first).on(target_);
  }

  Value convolved(const Value& x, std::int64_t window) {
    const Tensor weights =
        random_.tensor({DataType::F32, {4, x.shape()[1], window, window}}, -0.3, 0.3);
    const Value bias = random_.coin() ? Value(random_.floats({4})) : Value();
    return placed(conv2d(x, weights, bias, {.padding = {window / 2, window / 2}}));
  }

  Value normalised(const Value& x) {
    const Tensor scale = random_.floats({4});
    const Tensor variance = random_.tensor({DataType::F32, {4}}, 0.5, 2);
    return placed(batch_norm(x, scale, scale, variance, variance));
  }

  Value grow() {
    const Value x = any_value();
    const Value y = any_value();
    switch (random_.integer(0, 10)) {
      case 0: return placed(relu(x));
      case 1: return placed(x + y);
      case 2: return placed(x - random_.floats({4, 1, 1}));
      case 3: return convolved(x, 3);
      case 4: return placed(relu(normalised(convolved(x, 1))));
      case 5: return placed(relu(placed(convolved(x, 3) + y)));
      case 6: return convolved(placed(concat({x, y}, 1)), 1);
      case 7: return placed(max_pool(x, {.window = {3, 3}, .stride = {1, 1}, .padding = {1, 1}}));
      case 8: return placed(transpose(x, {0, 1, 3, 2}));
      case 9: return placed(reshape(placed(softmax(placed(flatten(x)))), shape()));
      default: return placed(linear(x, random_.floats({5, 5})));
    }
  }

  Random random_;
  Random placer_;
  std::vector<TargetHint> targets_;
  TargetHint target_ = TargetHint::CPU;
  std::vector<Value> values_;
};

}  // namespace weft::test
