// Integer nodes against the float nodes that they stand for, and against each other.
#include "tests/quantized/quantized_test.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum TargetHint;

// From dequantised images to images with the same channels and sides of two or more.
struct Pattern {
  const char* name;
  Value (*build)(Parts&, const Value&);
};

Value pixels_of(const Value& x) { return transpose(x, {0, 2, 3, 1}); }
Value image_of(const Value& pixels) { return transpose(pixels, {0, 3, 1, 2}); }

std::vector<Pattern> patterns() {
  using P = Parts&;
  using X = const Value&;
  return {
      {"requantize", [](P, X x) { return x; }},
      {"conv", [](P p, X x) { return p.conv(x, x.shape()[1], 3); }},
      {"depthwise, clamp",
       [](P p, X x) { return clamp(p.conv(x, x.shape()[1], 3, 1, x.shape()[1]), -0.5F, 1); }},
      {"conv, add, relu",
       [](P p, X x) {
         return relu(p.random.floats({x.shape()[1], 1, 1}) + p.conv(x, x.shape()[1], 1));
       }},
      {"conv, pool, relu",
       [](P p, X x) {
         return relu(max_pool(p.conv(x, x.shape()[1], 1), {.window = {3, 3}, .padding = {1, 1}}));
       }},
      {"linear",
       [](P p, X x) {
         const std::int64_t n = x.shape()[1];
         const Value bias = dequantize(p.random.tensor({I32, {n}, {1e-3F, 0}}, -900, 900));
         return image_of(linear(pixels_of(x), p.weights({n, n}), bias));
       }},
      {"matmul of a view, add",
       [](P p, X x) {
         const std::int64_t n = x.shape()[1];
         return image_of(matmul(pixels_of(x), transpose(p.weights({n, n}))) + p.constant({n}));
       }},
      {"matmul of activations", [](P, X x) { return matmul(x, transpose(x, {0, 1, 3, 2})); }},
      {"add", [](P p, X x) { return relu(x + p.constant(x.shape())); }},
      {"sub", [](P p, X x) { return p.constant({x.shape()[1], 1, 1}) - x; }},
      {"mul", [](P, X x) { return x * slice(x, {.stop = {1}, .axes = {2}}); }},
      {"chain", [](P, X x) { return x * hard_sigmoid(x * 2) - tanh(x) / 3; }},
      {"chain through codes", [](P p, X x) { return x * p.rounded(sigmoid(p.rounded(x * 2))); }},
      {"log", [](P, X x) { return log(x); }},
      {"pad", [](P, X x) { return pad(x, {.before = {1, 0}, .value = 0.7}); }},
      {"pad, conv", [](P p, X x) { return p.conv(pad(x, {{1, 1}}), x.shape()[1], 3, 2); }},
      {"channels-last pad, conv",
       [](P p, X x) {
         return p.conv(image_of(pad(pixels_of(x), {{0, 2, 0}, {1, 0, 0}})), x.shape()[1], 3);
       }},
      {"pad of channels, conv",
       [](P p, X x) { return p.conv(pad(x, {{1, 1, 0}}), x.shape()[1], 1); }},
      {"pad, max pool",
       [](P p, X x) {
         const Pad border{.before = {1, 0}, .after = {2, 1}, .value = p.random.pick({0.0, -1e9})};
         return max_pool(pad(x, border), {.window = {2, 2}, .padding = {1, 0}});
       }},
      {"channels-last concat",
       [](P, X x) { return image_of(concat({pixels_of(x), pixels_of(abs(x))}, -2)); }},
      {"concat",
       [](P p, X x) {
         return concat({sigmoid(x), p.conv(x, x.shape()[1], 1), p.random.floats(x.shape())}, 3);
       }},
      {"gather",
       [](P, X x) { return gather(x, Tensor({3}, std::vector<std::int32_t>{1, 99, 0}), 2); }},
      {"nearest",
       [](P, X x) { return resize(x, {.size = {5, 6}, .interpolation = Interpolation::NEAREST}); }},
      {"average pool",
       [](P, X x) { return relu(average_pool(x, {.window = {3, 3}, .padding = {1, 1}})); }},
      {"whole pool",
       [](P, X x) { return expand(average_pool(x, {x.shape().slice(2, 4)}), {2, 2}); }},
      {"sum", [](P, X x) { return expand(relu(reduce_sum(x, {2}, {.keep_dims = true})), {2, 1}); }},
      {"softmax", [](P, X x) { return softmax(x, 1); }},
  };
}

double steps_between(Tensor a, Tensor b) {
  a.info.quantization = b.info.quantization = {};
  const Reals ours = to_reals(a);
  const Reals theirs = to_reals(b);
  double most = 0;
  for (std::size_t i = 0; i < ours.size(); ++i)
    most = std::max(most, std::abs(ours[i] - theirs[i]));
  return most;
}

// No pass sees through a node from outside the library.
Value opaque(const Value& x) {
  Shift nothing;
  nothing.amount = 0;
  return nothing(x);
}

// `build` of codes, as planned and as defined in floats.
struct BothWays {
  Tensor planned;
  Tensor defined;
  Plan plan;

  BothWays(const Parts& parts, const TensorInfo& input,
           const std::function<Value(Parts&, const Value&)>& build) {
    const Tensor x = Random(parts.random).bits(input);
    for (const bool in_floats : {true, false}) {
      Parts same = parts;
      Graph graph;
      const Value reals = dequantize(graph.input_like("x", input));
      graph.output("y", build(same, in_floats ? opaque(reals) : reals));
      Session session = session_for(graph, REFERENCE);
      (in_floats ? defined : planned) = result_of(session, x);
      plan = session.plan();
    }
  }
};

TEST(IntegerNodes, AreWithinOneStepOfTheirDefinition) {
  for (int seed = 1; seed <= 4; ++seed) {
    for (const Pattern& pattern : patterns()) {
      Parts parts{Random(seed), {}};
      const TensorInfo input = parts.any_codes({2, 5, 4, 6});
      const BothWays both(parts, input,
                          [&](Parts& p, const Value& x) { return p.codes(pattern.build(p, x)); });
      EXPECT_EQ(floats_in(both.plan), Strings{}) << pattern.name << '\n' << both.plan;
      EXPECT_EQ(both.planned.info, both.defined.info) << pattern.name;
      EXPECT_LE(steps_between(both.planned, both.defined), 1) << pattern.name << ", seed " << seed;
    }
  }
}

TEST(IntegerNodes, ResizeLinearlyUnderOneScale) {
  const TensorInfo input(U8, {1, 3, 5, 4}, {0.5F, 100});
  for (const float scale : {0.5F, 0.1F}) {
    const BothWays both({}, input, [&](Parts&, const Value& x) {
      return quantize(resize(x, {.size = {7, 9}}), I8, {scale, -28});
    });
    EXPECT_EQ(floats_in(both.plan).empty(), scale == 0.5F) << both.plan;
    EXPECT_LE(steps_between(both.planned, both.defined), 1);
  }
}

TEST(IntegerNodes, GiveFloatsWhereNoQuantizeFollows) {
  const TensorInfo input(U8, {1, 8, 5, 5}, {0.25F, 100});
  const Tensor filters = Random().bits({I8, {4, 8, 1, 1}, {0.5F, 0}});
  const auto steps_with = [&](const Value& bias) {
    const BothWays both({}, input,
                        [&](Parts&, const Value& x) { return conv(x, dequantize(filters), bias); });
    EXPECT_LE(relative_error(both.planned, both.defined), 1e-6);
    return floats_in(both.plan);
  };
  EXPECT_EQ(steps_with({}), Strings{"conv"});
  EXPECT_EQ(steps_with(dequantize(Random().tensor({I32, {4}, {0.125F, 0}}, -1e4, 1e4))),
            Strings{"conv"});
  EXPECT_EQ(steps_with(Random().floats({4})).back(), "add");
}

TEST(IntegerNodes, LeaveWhatDoesNotQualifyInFloats) {
  const auto stays_right = [](const TensorInfo& input, Value (*build)(Parts&, const Value&)) {
    const BothWays both({}, input, [&](Parts& p, const Value& x) { return p.codes(build(p, x)); });
    EXPECT_FALSE(floats_in(both.plan).empty()) << both.plan;
    EXPECT_LE(steps_between(both.planned, both.defined), 1) << both.plan;
  };
  const TensorInfo fine(I8, {1, 4, 3, 3}, {1e-9F, 0});
  const TensorInfo coarse(I8, fine.shape, {1e3F, 0});
  const TensorInfo usual(I8, fine.shape, {0.03F, 0});
  const TensorInfo by_channel(I8, fine.shape, {{0.01F, 0.02F, 0.03F, 0.04F}, {0, 1, 2, 3}, 1});
  // The bias has too many steps, or is a small part of one.
  stays_right(fine, [](Parts& p, const Value& x) { return p.conv(x, 4, 1); });
  stays_right(coarse, [](Parts& p, const Value& x) {
    return conv(x, dequantize(Tensor(TensorInfo{I8, {4, 4, 1, 1}, {1, 0}})), p.random.floats({4}));
  });
  stays_right(by_channel, [](Parts& p, const Value& x) { return p.conv(x, 4, 1); });
  stays_right(usual, [](Parts& p, const Value& x) { return conv(x, p.weights({4, 4, 1, 1}, 1)); });
  stays_right(usual, [](Parts& p, const Value& x) { return x + p.random.floats({3, 3}); });
  stays_right(usual,
              [](Parts& p, const Value& x) { return p.conv(pad(x, {{1}, {}, {}, 0.01}), 4, 1); });
  stays_right(usual, [](Parts& p, const Value& x) {
    return relu(pad(p.conv(x, 4, 1), {.before = {1}, .value = -1}));
  });
  // Its sums would overflow.
  stays_right({U8, {1, 70000}, {1e-3F, 0}}, [](Parts&, const Value& x) {
    const Tensor weights = Random().tensor({U8, {2, 70000}, {1e-6F, 0}}, 255, 255);
    return linear(x, dequantize(weights));
  });
}

// Each tensor may have several readers, and residuals and tables follow products.
Graph random_graph(Parts& parts, const TensorInfo& input) {
  Graph graph;
  std::vector<Value> values{dequantize(graph.input_like("x", input))};
  const std::vector<Pattern> all = patterns();
  const auto any_of = [&](const auto& list) {
    return list[parts.random.integer(0, std::ssize(list) - 1)];
  };
  for (int node = 0; node < 7; ++node) {
    Value y = parts.rounded(any_of(all).build(parts, values.back()));
    const Value other = any_of(values);
    if (other.shape() == y.shape() && parts.random.coin()) y = parts.rounded(other + y);
    values.push_back(parts.random.coin() ? y : parts.rounded(hard_swish(y)));
  }
  graph.output("y", parts.codes(values.back()));
  return graph;
}

TEST(QuantizedGraphs, AreIdenticalOnEveryTarget) {
  for (int seed = 1; seed <= 25; ++seed) {
    // A device builds a program for each mixture of types.
    const bool on_opencl = WEFT_HAS_OPENCL && seed == 1;
    Parts parts{Random(seed), on_opencl ? std::optional(I8) : std::nullopt};
    const TensorInfo input =
        parts.any_codes({parts.random.integer(1, 2), parts.random.integer(2, 18), 4, 5});
    const Graph graph = random_graph(parts, input);
    const Tensor x = parts.random.bits(input);
    const Tensor expected = result_on(REFERENCE, graph, x);
    const auto expect_same = [&](TargetHint target, const CompileOptions& options) {
      Session session = session_for(graph, target, options);
      EXPECT_TRUE(same_bits(result_of(session, x), expected)) << seed << '\n' << session.plan();
      return session.plan();
    };
    EXPECT_EQ(floats_in(expect_same(CPU, {.strict = true})), Strings{}) << seed;
    expect_same(CPU, {.fuse = false});
    expect_same(CPU, {.tap = [](const DebugRecord&) {}});
    if (on_opencl) expect_same(OPENCL, {.strict = true});
    EXPECT_FALSE(first_difference(graph, context_for(CPU), {{"x", x}}, 0)) << seed;
  }
}

}  // namespace
}  // namespace weft::test
