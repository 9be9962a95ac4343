#pragma once

#include "tests/faults/injection.hpp"
#include "tests/graph/graph_test.hpp"

namespace weft::test {

inline GraphContext on_cpu(int threads = 3) {
  return GraphContext{{.target = TargetHint::CPU, .threads = threads}};
}

// Packs weights in several forms, folds constants, fuses, and takes a part of the way in integers.
// Its input "x" is [batch, 16, 8, 8].
inline Graph classifier() {
  Random random;
  const auto positive = [&] { return random.tensor({DataType::F32, {16}}, 0.5, 1); };
  const Quantization codes(0.25F, 1);
  Graph graph;
  Value x = graph.input("x", {{"batch", 1}, 16, 8, 8});
  x = conv2d(x, random.floats({16, 16, 3, 3}), {}, {.padding = {1, 1}});
  x = relu(batch_norm(x, positive(), positive(), positive(), positive()));
  x = dequantize(quantize(x, DataType::I8, codes));
  const Tensor filters =
      random.tensor({DataType::I8, {8, 16, 1, 1}, Quantization(0.002F, 0)}, -99, 99);
  x = dequantize(quantize(conv2d(x, dequantize(filters)), DataType::I8, codes));
  x = flatten(max_pool(x, {.window = {2, 2}, .stride = {2, 2}}));
  graph.output("y", softmax(linear(x, Value(random.floats({10, 128})) * 0.01F)));
  return graph;
}

// Runs the session on `x` within an attempt, and compares output "y".
inline void expect_result(Session& session, const Tensor& x, const Tensor& expected) {
  attempt([&] { session.run({{"x", x}}); });
  EXPECT_EQ(relative_error(session.output("y"), expected), 0);
}

inline Tensor result_on_cpu(const Graph& graph, const Tensor& x) {
  Session session{compile(graph, on_cpu())};
  return result_of(session, x);
}

}  // namespace weft::test
