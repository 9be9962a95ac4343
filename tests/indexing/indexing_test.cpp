#include <cmath>

#include "compute/shape_rules.hpp"
#include "tests/graph/graph_test.hpp"
#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum Update;

Tensor floats(const Shape& shape, const Reals& values) { return tensor_of({F32, shape}, values); }
Tensor longs(const Shape& shape, const Reals& values) { return tensor_of({I64, shape}, values); }

class Indexing : public KernelTest {
 protected:
  // Now and then an axis is empty.
  Shape any_shape(int least_rank, int most_rank) {
    const int rank = static_cast<int>(random.integer(least_rank, most_rank));
    return random.shape(rank, random.integer(0, 7) == 0 ? 0 : 1, 5);
  }
  std::int64_t any_axis(const Shape& shape) {
    return random.integer(-shape.rank(), shape.rank() - 1);
  }
  TensorInfo any_layout(const TensorInfo& info) {
    return random.coin() ? info : random.layout(info);
  }
  Offer any_output() {
    return {.output_layout = [this](const TensorInfo& info) { return any_layout(info); }};
  }
  Tensor any_bits(const Shape& shape) {
    return random.bits(any_layout({random.pick({U8, F16, F32, I64}), shape}));
  }
  // Some are negative, and some out of range.
  Tensor any_indices(const Shape& shape, std::int64_t extent) {
    const auto reach = static_cast<double>(extent);
    return random.tensor(any_layout({random.pick({I32, I64}), shape}), -reach - 1, reach);
  }
  Tensor element_indices(Shape shape, std::int64_t axis) {
    const std::int64_t extent = shape[axis];
    for (int i = 0; i < shape.rank(); ++i) shape[i] -= shape[i] > 1 && random.coin() ? 1 : 0;
    shape[axis] = random.integer(0, 9);
    return any_indices(shape, extent);
  }
  // Integers take any value, so that sums wrap around.
  Tensor any_numbers(DataType type, const Shape& shape) {
    const TensorInfo info = any_layout({type, shape});
    return is_float(type) ? random.tensor(info, 0.5, 2) : random.bits(info);
  }
  // Each type is a program of its own on OpenCL.
  DataType any_number_type() {
    return on_opencl() ? random.pick({F32, F16, I64})
                       : random.pick({F32, F16, BF16, F64, I32, I64});
  }
  // So are the forms of a copy, which have tests of their own.
  Offer copy_output() { return on_opencl() ? Offer{} : any_output(); }
  Tensor copy_input(const Tensor& tensor) { return on_opencl() ? Tensor::copy_of(tensor) : tensor; }

  Reals result(const AnyOperator& op, const std::vector<Tensor>& inputs) {
    const Tensor found = run(op, inputs)[0];
    EXPECT_TRUE(same_bits(found, op.reference(inputs)[0]));
    return to_reals(found);
  }
};

TEST_P(Indexing, WorkedExamples) {
  const Tensor x = floats({2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(result(Gather{1}, {x, longs({2}, {-1, 0})}), (Reals{3, 1, 6, 4}));
  EXPECT_EQ(result(GatherElements{0}, {x, longs({1, 3}, {1, 0, -1})}), (Reals{4, 2, 6}));
  EXPECT_EQ(result(GatherNd{}, {x, longs({2, 2}, {1, 0, 0, 2})}), (Reals{4, 3}));
  EXPECT_EQ(result(GatherNd{1}, {x, longs({2, 1}, {2, 0})}), (Reals{3, 4}));
  EXPECT_EQ(result(CumulativeSum{}, {x}), (Reals{1, 3, 6, 4, 9, 15}));
  EXPECT_EQ(result(CumulativeSum{1, true, true}, {x}), (Reals{5, 3, 0, 11, 6, 0}));
  EXPECT_EQ(result(Repeat{{1, 2}}, {x}), (Reals{1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6}));
}

TEST_P(Indexing, RepeatedIndicesApplyInOrder) {
  const std::vector inputs{floats({3}, {5, 6, 7}), longs({4}, {1, -2, 3, 1}),
                           floats({4}, {2, 9, 100, 3})};
  const auto middle = [&](Update update) { return result(ScatterElements{0, update}, inputs); };
  EXPECT_EQ(middle(REPLACE), (Reals{5, 3, 7}));
  EXPECT_EQ(middle(ADD), (Reals{5, 20, 7}));
  EXPECT_EQ(middle(MULTIPLY), (Reals{5, 324, 7}));
  EXPECT_EQ(middle(MIN), (Reals{5, 2, 7}));
  EXPECT_EQ(middle(MAX), (Reals{5, 9, 7}));
}

TEST_P(Indexing, ExtremesKeepNan) {
  for (const Update update : {MIN, MAX}) {
    const Tensor found = run(ScatterNd{update}, {floats({2}, {NAN, 1}), longs({3, 1}, {0, 1, 1}),
                                                 floats({3}, {1, NAN, 2})})[0];
    for (const double value : to_reals(found)) EXPECT_TRUE(std::isnan(value));
  }
}

TEST_P(Indexing, IndicesFarOutOfRangeGiveRealZero) {
  const Tensor table = tensor_of({U8, {2, 3}, {0.5F, 7}}, {1, 2, 3, 4, 5, 6});
  const Tensor indices({4}, std::vector<std::int64_t>{INT64_MIN, INT64_MAX, 1LL << 32, -2});
  EXPECT_EQ(result(Gather{}, {table, indices}), (Reals{0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3}));
}

TEST_P(Indexing, GathersMatchTheReference) {
  for (int trial = 0; trial < 40; ++trial) {
    const Shape shape = any_shape(1, 4);
    const Tensor x = any_bits(shape);
    const std::int64_t axis = any_axis(shape);
    expect_matches_reference(Gather{axis}, {x, any_indices(any_shape(0, 2), shape[axis])}, kExact,
                             any_output());
    expect_matches_reference(GatherElements{axis}, {x, element_indices(shape, axis)}, kExact,
                             any_output());
    const int batch = static_cast<int>(random.integer(0, shape.rank() - 1));
    const Shape tuples = joined(any_shape(0, 2), {random.integer(1, shape.rank() - batch)});
    expect_matches_reference(GatherNd{batch},
                             {x, any_indices(joined(shape.slice(0, batch), tuples), 2)}, kExact,
                             any_output());
  }
}

TEST_P(Indexing, ScattersMatchTheReference) {
  for (int trial = 0; trial < 40; ++trial) {
    const Update update = random.pick({REPLACE, REPLACE, ADD, MULTIPLY, MIN, MAX});
    const Shape shape = any_shape(1, 4);
    const Tensor x =
        copy_input(update == REPLACE ? any_bits(shape) : any_numbers(any_number_type(), shape));
    const std::int64_t axis = any_axis(shape);
    const Tensor indices = element_indices(shape, axis);
    expect_matches_reference(ScatterElements{axis, update},
                             {x, indices, any_numbers(x.info.type, indices.info.shape)}, kExact,
                             copy_output());
    const int size = static_cast<int>(random.integer(1, shape.rank()));
    const Shape list = any_shape(0, 2);
    const Tensor updates = any_numbers(x.info.type, joined(list, shape.slice(size, shape.rank())));
    expect_matches_reference(ScatterNd{update}, {x, any_indices(joined(list, {size}), 2), updates},
                             kExact, copy_output());
  }
}

TEST_P(Indexing, SumsMatchTheReference) {
  for (int trial = 0; trial < 40; ++trial) {
    const Shape shape = any_shape(1, 4);
    const DataType type = any_number_type();
    // The 16-bit floats' totals are exact in float32 here, so they round as the reference's do.
    expect_matches_reference(CumulativeSum{any_axis(shape), random.coin(), random.coin()},
                             {any_numbers(type, shape)}, 1e-6, any_output());
  }
}

TEST_P(Indexing, RepeatsMatchTheReference) {
  for (int trial = 0; trial < (on_opencl() ? 4 : 40); ++trial) {
    Shape shape = any_shape(0, 4);
    const Dims copies = random.shape(shape.rank(), trial % 8 == 7 ? 0 : 1, 3);
    expect_matches_reference(Repeat{copies}, {any_bits(shape)}, kExact, any_output());
    const Shape expanded = joined(any_shape(0, 1), shape);
    for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = random.coin() ? 1 : shape[axis];
    expect_matches_reference(Expand{expanded}, {any_bits(shape)}, kExact, any_output());
  }
}

TEST_P(Indexing, LargeTensorsAreSharedAmongThreads) {
  const Tensor x = random.floats({5, 7, 1031});
  expect_matches_reference(Gather{1}, {random.floats({3, 11, 96}), any_indices({7, 13}, 11)},
                           kExact);
  expect_matches_reference(Gather{2}, {x, any_indices({601}, 1031)}, kExact);
  expect_matches_reference(ScatterElements{1, ADD}, {x, any_indices(x.info.shape, 7), x}, kExact);
  for (const std::int64_t axis : {0, 1, 2})
    expect_matches_reference(CumulativeSum{axis}, {x}, 1e-5);
}

WEFT_ON_EVERY_TARGET(Indexing);

TEST(IndexingGraph, LooksUpEmbeddingsForAnyNumberOfTokens) {
  Graph graph;
  const Value tokens = graph.input("x", {{"tokens", 2}}, I64);
  const Value rows = gather(floats({3, 2}, {1, 2, 3, 4, 5, 6}), tokens);
  graph.output("y", cumulative_sum(expand(rows, {2, 1, 1}), {.axis = 0}));
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target);
    EXPECT_EQ(to_reals(result_of(session, longs({1}, {1}))), (Reals{3, 4, 6, 8}));
    EXPECT_EQ(to_reals(result_of(session, longs({2}, {-1, 0}))), (Reals{5, 6, 1, 2, 10, 12, 2, 4}));
    EXPECT_EQ(count_steps(session.plan(), PlanStep::Kind::VIEW), 1);
  }
}

TEST(IndexingGraph, NamesWhatDoesNotFit) {
  const Tensor x(TensorInfo{F32, {2, 3}});
  const Tensor bytes(TensorInfo{U8, {3, 3}});
  const Tensor indices(TensorInfo{I32, {3, 3}});
  const Tensor channels(TensorInfo{I8, {2}, {{1, 2}, {0, 0}, 0}});
  EXPECT_TRUE(fails_with([&] { gather(x, x); }, {"type f32", "i32 or i64"}));
  EXPECT_TRUE(fails_with([&] { gather(x, indices, 2); }, {"axis is 2"}));
  EXPECT_TRUE(fails_with([&] { gather(channels, indices); }, {"2 scales"}));
  EXPECT_TRUE(fails_with([&] { gather_elements(x, indices, 1); }, {"longer", "axis 0"}));
  EXPECT_TRUE(fails_with([&] { gather_nd(x, indices); }, {"tuples of 3", "1 to 2"}));
  EXPECT_TRUE(fails_with([&] { gather_nd(x, indices, 1); }, {"batch [3]", "[2]"}));
  EXPECT_TRUE(fails_with([&] { scatter_elements(x, indices, x); }, {"[2, 3]", "[3, 3]"}));
  EXPECT_TRUE(fails_with([&] { scatter_elements(bytes, indices, bytes, {0, ADD}); }, {"type u8"}));
  EXPECT_TRUE(fails_with([&] { expand(x, {4}); }, {"3 meets 4"}));
  EXPECT_TRUE(fails_with([&] { tile(x, {2}); }, {"copies is [2]"}));
}

}  // namespace
}  // namespace weft::test
