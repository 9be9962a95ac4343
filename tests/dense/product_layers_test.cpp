// Transposed convolution and the integer products, each against its definition.
#include <tuple>

#include "compute/elements.hpp"
#include "tests/graph/expect_function.hpp"

namespace weft::test {
namespace {

using enum DataType;

// Every input element adds its multiple of the filters.
Reals scattered(const Tensor& x, const Tensor& weights, const Tensor& bias,
                const ConvTransposeOptions& options, const Shape& shape) {
  Reals sums;
  for_each_index(shape, [&](const Dims& at) { sums.push_back(real_at(bias, {at[1]})); });
  const Shape filter = weights.info.shape.slice(1, shape.rank());
  for_each_index(x.info.shape, [&](const Dims& from) {
    for_each_index(filter, [&](const Dims& tap) {
      const std::int64_t group = from[1] / (x.info.shape[1] / options.groups);
      std::int64_t to = from[0] * shape[1] + group * filter[0] + tap[0];
      Dims weight{from[1], tap[0]};
      for (int i = 0; i + 2 < shape.rank(); ++i) {
        const std::int64_t position =
            from[i + 2] * options.stride[i] + tap[i + 1] * options.dilation[i] - options.padding[i];
        if (position < 0 || position >= shape[i + 2]) return;
        to = to * shape[i + 2] + position;
        weight.push_back(tap[i + 1]);
      }
      sums[to] += real_at(x, from) * real_at(weights, weight);
    });
  });
  return sums;
}

TEST(ConvTranspose, MatchesItsDefinition) {
  Random random;
  for (int trial = 0; trial < 150; ++trial) {
    const int rank = random.pick({2, 1, 2, 3});
    ConvTransposeOptions options{random.shape(rank, 1, 3), random.shape(2 * rank, 0, 2),
                                 random.shape(rank, 1, random.pick({1, 1, 2})),
                                 random.pick({1, 1, 2}), random.shape(rank, 0, 2)};
    // Few channels favour the phases, and many the taps.
    const std::int64_t channels = options.groups * (rank == 3 ? 1 : random.pick({1, 2, 20}));
    Shape image{random.integer(1, 2), channels};
    Shape filters{channels, random.pick({1, 3, 5})};
    for (int axis = 0; axis < rank; ++axis) {
      image.push_back(random.integer(5, rank == 1 ? 20 : 6));
      filters.push_back(random.integer(1, rank == 3 ? 3 : 5));
    }
    const DataType type = trial % 10 == 9 ? F16 : F32;
    const Tensor x = random.tensor({type, image});
    const Tensor weights = random.tensor({type, filters});
    const Tensor bias = random.tensor({type, {filters[1] * options.groups}});
    const auto layer = [&](const Value& in) { return conv_transpose(in, weights, bias, options); };
    Graph graph;
    const Shape shape = layer(graph.input_like("x", x.info)).shape();
    ASSERT_EQ(shape[2], (image[2] - 1) * options.stride[0] +
                            (filters[2] - 1) * options.dilation[0] + 1 - options.padding[0] -
                            options.padding[rank] + options.output_padding[0]);
    expect_function(layer, x, scattered(x, weights, bias, options, shape),
                    type == F32 ? 1e-5 : 1e-3, trial / 2);
  }
}

TEST(ConvTranspose, SquaresThatOnlyTile) {
  Random random;
  for (const std::int64_t side : {2, 3}) {
    const ConvTransposeOptions options{{side, side}, {0, 0, 0, 0}, {1, 1}, 1, {0, 0}};
    const Tensor x = random.floats({2, 4, 3, 5});
    const Tensor weights = random.floats({4, 3, side, side});
    const Tensor bias = random.floats({3});
    expect_function([&](const Value& in) { return conv_transpose(in, weights, bias, options); }, x,
                    scattered(x, weights, bias, options, {2, 3, 3 * side, 5 * side}), 1e-5,
                    static_cast<int>(side));
  }
}

TEST(ConvTranspose, FollowsOpenDimensions) {
  Graph graph;
  const Value x = graph.input("x", {1, 1, {"length", 1}});
  graph.output("y",
               conv_transpose(x, tensor_of({F32, {1, 1, 3}}, {1, 10, 100}), {}, {.stride = {2}}));
  Session session = session_for(graph, TargetHint::CPU);
  EXPECT_EQ(to_reals(result_of(session, tensor_of({F32, {1, 1, 2}}, {1, 2}))),
            (Reals{1, 10, 102, 20, 200}));
}

TEST(ConvTranspose, NamesWhatIsWrong) {
  Graph graph;
  const Value x = graph.input("x", {1, 4, 2});
  const Tensor weights(TensorInfo{F32, {4, 1, 3}});
  EXPECT_TRUE(fails_with([&] { conv_transpose(x, x); }, {"take 1 channels", "has 4"}));
  EXPECT_TRUE(fails_with([&] { conv_transpose(x, weights, {}, {.groups = 3}); }, {"groups is 3"}));
  EXPECT_TRUE(fails_with([&] { conv_transpose(x, weights, x); }, {"the bias", "expected [1]"}));
  EXPECT_TRUE(
      fails_with([&] { conv_transpose(x, weights, {}, {.padding = {2}}); }, {"0 elements"}));
}

// Codes near opposite ends of their range give sums far past 2^24. The reference sums in doubles.
struct FarApart {
  Tensor left;
  Tensor right;
  ZeroPoints zero_points{tensor_of({U8, {}}, {1}), tensor_of({I8, {}}, {127})};

  FarApart(const Shape& a, const Shape& b)
      : left(Random(1).tensor({U8, a}, 250, 255)), right(Random(2).tensor({I8, b}, -128, -123)) {}
  Value exact_left() const { return cast(left, F64) - 1; }
  Value exact_right() const { return cast(right, F64) - 127; }
};

TEST(IntegerProducts, ConvolutionIsExact) {
  const std::vector<std::tuple<Shape, Shape, Conv>> cases{
      {{1, 64, 9, 9}, {16, 64, 3, 3}, {.padding = {1, 1}}},
      {{2, 66, 4, 5}, {4, 33, 3, 3}, {.stride = {2, 1}, .groups = 2}},
      {{1, 2, 20, 34}, {2, 1, 17, 18}, {{2, 3}, {1, 0, 2, 5}, {1, 2}, 2}},
      {{1, 2, 610}, {1, 2, 600}, {}}};
  int trial = 0;
  for (const auto& [image, filters, given] : cases) {
    const FarApart codes(image, filters);
    const Conv options = given;
    expect_function(
        [&](const Value& x) { return conv_integer(x, codes.right, codes.zero_points, options); },
        codes.left,
        to_reals(*conv(codes.exact_left(), codes.exact_right(), {}, options).constant()), 0,
        trial++);
  }
}

TEST(IntegerProducts, MatrixProductIsExact) {
  const FarApart codes({2, 12, 1001}, {1001, 64});
  expect_function([&](const Value& x) { return matmul_integer(x, codes.right, codes.zero_points); },
                  codes.left, to_reals(*matmul(codes.exact_left(), codes.exact_right()).constant()),
                  0);
  EXPECT_TRUE(
      fails_with([&] { matmul_integer(codes.left, codes.right, {codes.zero_points.right}); },
                 {"zero point has type i8", "u8"}));
}

}  // namespace
}  // namespace weft::test
