#include "tests/quantized/quantized_test.hpp"

namespace weft::test {
namespace {

using enum DataType;

// The operands and the zero points are each a constant or an input; a zero point may be left out,
// or vary along any axes.
TEST(IntegerProducts, TakeAnyZeroPoints) {
  Random random;
  for (int round = 0; round < 60; ++round) {
    const bool convolves = random.coin();
    const Conv options{.stride = {2, 1}, .padding = {1, 1}, .groups = 2};
    std::vector<Shape> shapes{{2, 5, 7}, random.coin() ? Shape{7, 3} : Shape{2, 7, 3}};
    if (convolves) shapes = {{2, 4, 5, 3}, {6, 2, 3, 2}};
    const DataType types[] = {random.pick({I8, U8}), random.pick({I8, U8})};
    for (const Shape& whole : {shapes[0], shapes[1]}) {
      Shape shape = random.coin() ? whole : Shape{};
      for (int axis = 0; axis < shape.rank(); ++axis)
        shape[axis] = random.pick<std::int64_t>({1, 1, whole[axis]});
      shapes.push_back(shape);
    }

    Graph graph;
    std::vector<Value> values(4);
    std::vector<Value> exact(4, cast(0, F64));
    std::vector<Tensor> tensors;
    std::vector<Binding> bindings;
    for (int i = 0; i < 4; ++i) {
      if (i >= 2 && random.integer(0, 3) == 0) continue;
      const Tensor& tensor = tensors.emplace_back(random.bits({types[i % 2], shapes[i]}));
      const char* name = std::array{"a", "b", "za", "zb"}[i];
      values[i] = i == 0 || random.coin() ? graph.input_like(name, tensor.info) : Value(tensor);
      if (!values[i].constant()) bindings.emplace_back(name, tensor);
      exact[i] = cast(tensor, F64);
    }
    const ZeroPoints zero_points{values[2], values[3]};
    graph.output("y", convolves ? conv_integer(values[0], values[1], zero_points, options)
                                : matmul_integer(values[0], values[1], zero_points));
    const Value a = exact[0] - exact[2];
    const Value b = exact[1] - exact[3];
    const Value expected = convolves ? conv(a, b, {}, options) : matmul(a, b);
    Session session = session_for(graph, TargetHint::CPU);
    session.run(bindings);
    EXPECT_TRUE(same_bits(session.output("y"), *cast(expected, I32).constant())) << round;
    EXPECT_EQ(floats_in(session.plan()), Strings{});
  }
}

}  // namespace
}  // namespace weft::test
