// Seeded reductions of every kind and type against the reference.
#include <weft/operators/reduce.hpp>

#include "compute/elements.hpp"
#include "compute/reduce/reduce.hpp"
#include "tests/graph/graph_test.hpp"
#include "tests/support/kernel_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum Reduction;

constexpr Reduction kKinds[] = {SUM, MEAN, PRODUCT, SUM_SQUARES, MIN, MAX, ARGMIN, ARGMAX};
constexpr DataType kTypes[] = {F32, F16, I32, U8, I8};

class ReduceProperties : public KernelTest {
 protected:
  Quantization random_codes(DataType type, double scale) {
    const int lowest = type == I8 ? -128 : 0;
    return {static_cast<float>(scale * random.real(0.5, 2)),
            static_cast<int>(lowest + random.integer(100, 150))};
  }

  // Values whose result neither overflows nor vanishes, so that every term shows in it. Extremes
  // get few values, for ties, or many.
  Tensor values_for(Reduction kind, TensorInfo info) {
    if (is_float(info.type)) {
      if (kind == PRODUCT) return random.tensor(info, 0.98, 1.02);
      return reduce::picks_one(kind) ? random.tensor(info, -9, 9) : random.tensor(info, -0.5, 1);
    }
    if (info.type == I32) {
      if (reduce::picks_one(kind) && random.coin()) return random.tensor(info, -3, 3);
      const Tensor bits = random.bits(info);
      for (std::byte& byte : footprint_of(bits)) byte |= std::byte{kind == PRODUCT};
      return bits;
    }
    if (kind != PRODUCT) {
      info.quantization = random_codes(info.type, 0.1);
      return random.bits(info);
    }
    const int zero = info.type == I8 ? -10 : 10;
    info.quantization = {0.01F, zero};
    return random.tensor(info, zero + 98, zero + 102);
  }

  void check(Reduce op, const TensorInfo& info, const Offer& offer = {}) {
    const Tensor input = values_for(op.kind, info);
    if (size_of(info.type) == 1 && !reduce::picks_one(op.kind)) {
      const auto terms = static_cast<double>(reduce::term_count(op, info.shape) + 1);
      const double scale = op.kind == SUM ? 0.2 * terms : op.kind == SUM_SQUARES ? 2 * terms : 0.03;
      op.output_quantization = random_codes(info.type, scale);
    }
    const double tolerance = info.type == F16 ? 1e-3 : op.kind == PRODUCT ? 2e-5 : 2e-6;
    expect_matches_reference(op, {input}, tolerance, offer);
  }

  Dims random_axes(int rank) {
    Dims axes;
    for (const std::int64_t axis : random.permutation(rank)) {
      if (random.coin()) axes.push_back(random.coin() ? axis : axis - rank);
    }
    return axes;
  }
};

TEST_P(ReduceProperties, AnyAxesInAnyLayout) {
  const Offer offer{.output_layout = [&](const TensorInfo& info) { return random.layout(info); }};
  for (const DataType type : kTypes) {
    for (const Reduction kind : kKinds) {
      for (int trial = 0; trial < 8; ++trial) {
        const auto rank = static_cast<int>(random.integer(0, 5));
        Shape shape = random.shape(rank, 1, 4);
        if (rank > 0) shape[random.integer(0, rank - 1)] = random.pick({7, 16, 33, 67});
        check({kind, random_axes(rank), random.coin()}, random.layout({type, shape}), offer);
      }
    }
  }
}

TEST_P(ReduceProperties, RowsAndColumnsOfRaggedSizes) {
  for (const DataType type : kTypes) {
    for (const Reduction kind : kKinds) {
      for (const int axis : {0, 1}) {
        check({kind, {axis}}, {type, {random.integer(1, 40), random.integer(1, 9)}});
        check({kind, {axis}}, {type, {random.integer(1, 20), random.integer(10, 300)}});
      }
      check({kind, {1}}, {type, {random.integer(256, 300), random.integer(2, 5)}});
    }
  }
}

// Several to a vector, one to a vector, and just too long for one; dense, and with gaps.
TEST_P(ReduceProperties, ShortRowsOfEveryLength) {
  for (const int length : {2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 21, 31, 32, 33, 63, 64, 65}) {
    for (const DataType type : kTypes) {
      const TensorInfo info(type, {random.integer(1, 150), length});
      check({random.pick({SUM, MEAN, SUM_SQUARES}), {1}}, info);
      check({random.pick({ARGMIN, ARGMAX}), {1}}, info);
      check({random.pick({MIN, MAX, PRODUCT}), {1}},
            info.with_strides({random.integer(-length - 2, length + 2), 1}));
    }
  }
}

// Whole groups of rows and a part of one, which ends where the tensor does.
TEST_P(ReduceProperties, ManyRowsOfAFewVectors) {
  for (const DataType type : kTypes) {
    for (const Reduction kind : kKinds) {
      const std::int64_t length = random.integer(9, 91) / size_of(type) + 1;
      const TensorInfo info(type, {random.integer(16, 40), length});
      check({kind, {1}, false, random.pick({I32, I64})},
            info.with_strides({random.pick<std::int64_t>({1, length, 97}), 1}));
      check({kind, {0, 2}}, {type, {random.integer(2, 9), random.integer(8, 11), length}});
    }
  }
}

TEST_P(ReduceProperties, ManyShortRowsWithGapsBetweenTheirResults) {
  const Offer gaps{.output_layout = [](const TensorInfo& info) { return info.with_strides({2}); }};
  for (const Reduction kind : {MEAN, ARGMAX}) check({kind, {1}}, {F32, {43, 7}}, gaps);
}

// Several turns of the streams and rows left over, across an odd or an even number of vectors.
TEST_P(ReduceProperties, WideColumns) {
  for (const DataType type : kTypes) {
    for (const Reduction kind : kKinds) {
      const std::int64_t width = random.integer(512, 700) / size_of(type);
      const TensorInfo info(type, {random.integer(17, 27), width});
      check({kind, {0}}, random.coin() ? info : info.with_strides({-width, 1}));
    }
  }
}

TEST_P(ReduceProperties, LongRowsOfHalves) {
  check({MEAN, {1}}, {F16, {5, random.integer(700, 900)}});
}

TEST_P(ReduceProperties, RunsWithGapsBetweenThem) {
  for (const auto& [shape, strides] : {std::pair<Shape, Strides>{{301, 5}, {7, 1}},
                                       {{6, 2100}, {2111, 1}},
                                       {{130, 70}, {-80, 1}}}) {
    for (const Reduction kind : {SUM, ARGMAX}) {
      check({kind}, TensorInfo(F32, shape).with_strides(strides));
      check({kind}, TensorInfo(I8, shape).with_strides(strides));
    }
  }
}

// Several blocks, tiles and parts; folded rows and columns, with terms left over.
TEST_P(ReduceProperties, SizesThatAreCutUp) {
  const std::pair<Shape, Dims> kCases[] = {
      {{140'009}, {0}},        {{13, 9001}, {1}},        {{4523, 3}, {1}},
      {{1031, 21}, {1}},       {{3, 301, 4}, {0, 2}},    {{45'007, 3}, {0}},
      {{5, 301, 5}, {1}},      {{131, 1031}, {0}},       {{3, 8209}, {0}},
      {{61, 19, 131}, {0, 2}}, {{3, 5, 130, 8}, {0, 2}}, {{37, 3, 9, 5}, {0, 2}},
      {{2, 11, 8200}, {0, 2}}, {{36, 2051}, {0}}};
  for (const auto& [shape, axes] : kCases) {
    check({SUM, axes}, {F32, shape});
    check({ARGMAX, axes}, {F32, shape});
    check({ARGMIN, axes}, {I8, shape});
    check({random.pick({MEAN, MIN, SUM_SQUARES}), axes}, {random.pick({I32, U8}), shape});
  }
}

TEST_P(ReduceProperties, RankEightWithNoAxesThatMerge) {
  const TensorInfo info(F32, {2, 3, 2, 3, 2, 3, 2, 3});
  const Strides gaps = {5000, 1500, 600, 170, 70, 20, 7, 2};
  for (const Dims& axes : {Dims{}, Dims{0, 2, 4, 6}, Dims{7}}) {
    check({SUM, axes}, info.with_strides(gaps));
    check({ARGMIN, axes}, info.with_strides(gaps));
  }
}

TEST_P(ReduceProperties, RepeatedElements) {
  for (const Strides& strides : {Strides{0, 1}, Strides{1, 0}, Strides{0, 0}, Strides{1, 1}}) {
    for (const Dims& axes : {Dims{0}, Dims{1}, Dims{}}) {
      check({MEAN, axes}, TensorInfo(F32, {19, 37}).with_strides(strides));
      check({ARGMAX, axes}, TensorInfo(F32, {19, 37}).with_strides(strides));
    }
  }
}

TEST_P(ReduceProperties, NoResults) {
  for (const Shape& shape : {Shape{0, 5, 3}, Shape{3, 5, 0}}) {
    check({SUM, {1}}, {F32, shape});
    check({ARGMAX, {1}}, {F32, shape});
  }
}

WEFT_ON_EVERY_TARGET(ReduceProperties);

// Inputs beyond the caches are cut up differently; here the caches are small instead.
TEST(ReduceOnCpu, InputsBeyondTheCaches) {
  cpu::Device device;
  device.l3_bytes = 1024;
  const std::pair<Shape, int> kCases[] = {{{131, 67}, 0},  {{3001, 3}, 0},  {{9, 16'411}, 0},
                                          {{37, 2049}, 0}, {{4099, 19}, 1}, {{1'100'003}, 0}};
  for (const auto& [shape, axis] : kCases) {
    const Tensor input = Random().floats(shape);
    for (const Reduction kind : {SUM, ARGMIN}) {
      const Reduce op{kind, {axis}};
      const Tensor expected = AnyOperator(op).reference({input})[0];
      const auto function = cpu::make_function(op, {{input.info}, {expected.info}}, device);
      const Tensor found(expected.info);
      const Tensor scratch(TensorInfo{U8, {static_cast<std::int64_t>(function->scratch_bytes(1))}});
      const Buffer buffers[] = {{input.data}, {found.data}};
      function->run({{buffers, 1}, {buffers + 1, 1}, {scratch.data}});
      EXPECT_LE(relative_error(found, expected), 2e-6) << to_string(shape);
    }
  }
}

// A lone thread takes these rows whole, and several cut them in two.
TEST(ReduceOnCpu, ThreadsDoNotChangeTheRounding) {
  const Tensor input = Random().floats({64, 2051});
  const TensorInfo output(F32, {2051});
  const auto function = cpu::make_function(Reduce{SUM, {0}}, {{input.info}, {output}});
  const auto sums_on = [&](int threads) {
    const Tensor sums(output);
    const auto bytes = static_cast<std::int64_t>(function->scratch_bytes(threads));
    const Tensor scratch(TensorInfo{U8, {bytes}});
    const Buffer buffers[] = {{input.data}, {sums.data}};
    function->run(
        {{buffers, 1}, {buffers + 1, 1}, {scratch.data}, make_thread_pool(threads).get()});
    return sums;
  };
  EXPECT_TRUE(same_bits(sums_on(1), sums_on(2)));
}

TEST(ReduceGraph, EachFunctionIsItsReduction) {
  Graph graph;
  const Value x = graph.input("x", {2, 5, 3, 7});
  const ReduceOptions keeping{.keep_dims = true};
  const std::pair<Value, Reduce> kNodes[] = {
      {reduce_sum(x), {SUM}},
      {reduce_mean(x, {2, 3}, keeping), {MEAN, {2, 3}, true}},
      {reduce_product(x, {0}), {PRODUCT, {0}}},
      {reduce_sum_squares(x, {-1, 0}), {SUM_SQUARES, {0, 3}}},
      {reduce_min(x, {1}), {MIN, {1}}},
      {reduce_max(x, {2}, keeping), {MAX, {2}, true}},
      {argmin(x, {-3}), {ARGMIN, {1}}},
      {argmax(x, {3}, {.keep_dims = true, .index_type = I32}), {ARGMAX, {3}, true, I32}}};
  for (const auto& [value, op] : kNodes) graph.output(describe(op).type, value);
  EXPECT_TRUE(fails_with([&] { reduce_mean(x, {1, -3}); }, {"reduce_mean", "axis 1 twice"}));

  const Tensor input = channels_last(Random().floats({2, 5, 3, 7}));
  for (const TargetHint target : fast_targets()) {
    Session session = session_for(graph, target);
    session.run({{"x", input}});
    for (const auto& [value, op] : kNodes) {
      const TensorView found = session.output(describe(op).type);
      const Tensor expected = AnyOperator(op).reference({input})[0];
      EXPECT_EQ(found.info.type, expected.info.type);
      EXPECT_LE(relative_error(found, expected), 2e-6) << describe(op).type;
    }
  }
}

}  // namespace
}  // namespace weft::test
