#include "tests/graph/graph_test.hpp"

namespace weft::test {
namespace {

using Values = std::vector<Value>;
using Function = std::function<Value(const Value&)>;

Graph batched(const Function& function, const Dimension& items) {
  Graph graph;
  const auto network = [&](const Values& in) { return Values{function(in[0])}; };
  graph.output("y", for_each_item(network, {graph.input("x", {items, 4, 3, 2})})[0]);
  return graph;
}

// Gives the number of computing steps for three items.
auto expect_as_item_by_item(const Function& function) {
  Graph single;
  single.output("y", function(single.input("x", {1, 4, 3, 2})));
  Session oracle = session_for(single, TargetHint::REFERENCE);
  Session open = session_for(batched(function, {"items", 1}), TargetHint::CPU);
  for (const std::int64_t items : {0, 1, 2, 4, 3}) {
    const Tensor x = Random().floats({items, 4, 3, 2});
    Reals expected;
    for (std::int64_t i = 0; i < items; ++i) {
      const Tensor item = *slice(x, {{i}, {i + 1}}).constant();
      for (const double real : to_reals(result_of(oracle, item))) expected.push_back(real);
    }
    for (const Tensor& y :
         {result_of(open, x), result_on(TargetHint::CPU, batched(function, items), x)}) {
      EXPECT_LE(relative_error(y, tensor_of(y.info, expected)), 1e-5) << items;
    }
  }
  return count_steps(open.plan(), PlanStep::Kind::COMPUTE);
}

TEST(Batch, UsualNodesTakeAllItemsInOneStep) {
  const Tensor filters = Random().floats({4, 4, 1, 1});
  const Tensor weights = Random().floats({5, 24});
  const auto steps = expect_as_item_by_item([&](const Value& x) {
    const Value y = relu(conv2d(x, filters));
    const Value shuffled = transpose(reshape(y, {1, 2, 2, 3, 2}), {0, 2, 1, 3, 4});
    return softmax(linear(reshape(shuffled, {1, -1}), weights));
  });
  EXPECT_LE(steps, 4);
}

TEST(Batch, SlicesAndConcatenationsTakeAllItemsAlongAnyAxis) {
  const Tensor token = Random().floats({1, 6});
  const auto steps = expect_as_item_by_item([&](const Value& x) {
    const Value rows = concat({token, reshape(x, {4, 6})}, 0);
    return slice(rows, {{0}, {2}}) * slice(rows, {.start = {-1}, .step = {-3}, .axes = {-2}});
  });
  EXPECT_EQ(steps, 2);
}

TEST(Batch, ItemsNeverMix) {
  const Tensor token = Random().floats({1, 1, 3, 2});
  const Tensor picks({2}, std::vector<std::int32_t>{0, 0});
  const std::vector<Function> functions{
      [](const Value& x) { return softmax(x, 0); },
      [](const Value& x) { return cumulative_sum(x, {.axis = 0}); },
      [](const Value& x) { return reverse(x, {0, 1}); },
      [](const Value& x) { return pad(x, {{1, 0, 0, 0}, {-1, 0, 0, 0}}); },
      [](const Value& x) { return x - reduce_mean(x); },
      [](const Value& x) { return reduce_max(x); },
      [](const Value& x) { return concat({x, x * 2.0F}, 0); },
      [](const Value& x) { return transpose(reshape(x, {4, 6})); },
      [](const Value& x) { return matmul(reshape(x, {24, 1}), reshape(x, {1, 24})); },
      [](const Value& x) { return matmul(reshape(x, {2, 3, 4}), reshape(x, {4, 6})); },
      [](const Value& x) { return reshape(x, {1, 1, 24}) * reshape(x, {1, 24}); },
      [](const Value& x) { return softmax(transpose(x, {1, 0, 2, 3}), 0); },
      [&](const Value& x) { return concat({token, x}, 1); },
      [&](const Value& x) { return gather(x, picks, 0); },
      [&](const Value& /*x*/) { return Value(token); },
  };
  for (std::size_t i = 0; i < functions.size(); ++i) {
    SCOPED_TRACE(i);
    expect_as_item_by_item(functions[i]);
  }
}

TEST(Batch, SizesThatDependOnDataTakeOnlyOneItem) {
  const auto positions = [](const Value& x) {
    const Positions found = non_zero(x);
    return first_rows(found.indices, found.count);
  };
  Session session = session_for(batched(positions, {"items", 1}), TargetHint::CPU);
  EXPECT_EQ(result_of(session, Random().floats({1, 4, 3, 2})).info.shape, (Shape{24, 4}));
  EXPECT_TRUE(
      fails_with([&] { result_of(session, Random().floats({2, 4, 3, 2})); }, {"takes no batch"}));
}

TEST(Batch, MayHaveASizeThatARunFinds) {
  Graph graph;
  const Value kept = first_rows(graph.input("x", {3, 2}), graph.input("n", {}, DataType::I32));
  const auto total = [](const Values& in) {
    return Values{reduce_sum(reshape(in[0], {1, 2}), {1})};
  };
  graph.output("y", for_each_item(total, {kept})[0]);
  Session session = session_for(graph, TargetHint::CPU);
  session.run({{"x", std::vector<float>{1, 2, 3, 4, 5, 6}}, {"n", std::vector{2}}});
  EXPECT_EQ(to_reals(session.output("y")), (Reals{3, 7}));
  EXPECT_TRUE(fails_with([&] { for_each_item(total, {kept, graph.input("z", {2})}); },
                         {"[2]", "3 items or 1"}));
}

}  // namespace
}  // namespace weft::test
