#include <cmath>

#include <weft/quantize.hpp>

#include "graph/calibrate/histogram.hpp"
#include "tests/graph/random_graph.hpp"
#include "tests/save/round_trip.hpp"

namespace weft::test {
namespace {

Samples samples_of(const Shape& shape, std::size_t count = 8) {
  return {count,
          [shape](std::size_t index) { return std::vector{Random(index + 1).floats(shape)}; }};
}

QuantizedGraph quantized(const Graph& graph, const Samples& samples,
                         const QuantizeOptions& options = {}) {
  return quantize_graph(graph, samples, options, cpu_context());
}

LayerError row_of(const QuantizedGraph& result, const std::string& name) {
  const auto found = std::ranges::find(result.layers, name, &LayerError::name);
  EXPECT_NE(found, result.layers.end()) << name << '\n' << to_string(result);
  return found == result.layers.end() ? LayerError{} : *found;
}

// The relative root mean square difference of their outputs "y".
double measured_error(const Graph& graph, const Graph& exact, const Samples& samples) {
  Session found{compile(graph, cpu_context())};
  Session expected{compile(exact, cpu_context())};
  double error = 0;
  double energy = 0;
  for (std::size_t index = 0; index < samples.count; ++index) {
    const Reals ours = to_reals(result_of(found, samples.read(index)[0]));
    const Reals truth = to_reals(result_of(expected, samples.read(index)[0]));
    for (std::size_t i = 0; i < truth.size(); ++i) {
      error += (ours[i] - truth[i]) * (ours[i] - truth[i]);
      energy += truth[i] * truth[i];
    }
  }
  return error == 0 ? 0 : std::sqrt(error / energy);
}

// A stem with a batch norm, a residual block, two branches that join, and a classifier.
Graph classifier(const Dimension& batch = 1) {
  Random random;
  const auto convolved = [&](const Value& x, const char* name) {
    const Tensor weights = random.tensor({DataType::F32, {8, x.shape()[1], 3, 3}}, -0.2, 0.2);
    return conv2d(x, weights, {}, {.padding = {1, 1}}).named(name);
  };
  const Tensor channels = random.tensor({DataType::F32, {8}}, 0.1, 0.5);
  Graph graph;
  Value x = convolved(graph.input("x", {batch, 3, 8, 8}), "stem");
  x = relu(batch_norm(x, channels, channels, channels, channels).named("norm")).named("stem.relu");
  x = max_pool(x, {.window = {2, 2}, .stride = {2, 2}});
  x = relu((convolved(x, "block") + x).named("sum")).named("sum.relu");
  x = concat({convolved(x, "left"), hard_swish(convolved(x, "right")).named("gate")});
  x = linear(flatten(global_average_pool(x).named("mean")), random.floats({5, 16}),
             random.floats({5}))
          .named("fc");
  graph.output("y", tanh(x / 4).named("tail"));
  return graph;
}

const Shape kImage{1, 3, 8, 8};

TEST(Quantizing, StaysCloseAndReportsTheRealError) {
  const Graph graph = classifier();
  std::vector<std::size_t> progress;
  const QuantizedGraph result =
      quantized(graph, samples_of(kImage), {.progress = [&](std::size_t done, std::size_t total) {
                  progress.insert(progress.end(), {done, total});
                }});
  const double error = measured_error(result.graph, graph, samples_of(kImage));
  EXPECT_GT(error, 0);
  EXPECT_LT(error, 0.02);
  ASSERT_EQ(result.outputs.size(), 1U);
  EXPECT_NEAR(*result.outputs[0].total, error, 0.01 * error);
  EXPECT_EQ(progress.size(), 32U);
  EXPECT_EQ(progress[30], progress[31]);

  EXPECT_FALSE(result.graph.has_operator("batch_norm"));
  for (const char* name : {"stem", "block", "sum", "gate", "mean", "fc"}) {
    EXPECT_TRUE(row_of(result, name).is_integer) << name;
  }
  EXPECT_FALSE(row_of(result, "tail").is_integer);
  EXPECT_FALSE(row_of(result, "fc").quantization);
  EXPECT_FALSE(row_of(result, "stem").quantization);
  EXPECT_EQ(row_of(result, "stem.relu").quantization.zero_point(), -128);
  EXPECT_EQ(row_of(result, "left").quantization, row_of(result, "gate").quantization);
  // Uniform values on 255 steps.
  EXPECT_NEAR(*row_of(result, "x").rounding, 1.0 / 255, 2e-4);
  EXPECT_NEAR(*row_of(result, "block").weights, 1.0 / 254, 4e-4);
}

TEST(Quantizing, PlansStayInIntegersFromTheFirstProductToTheLast) {
  Random random;
  Graph rows;
  Value x = matmul(rows.input("x", {1, 3, 8, 8}), random.floats({8, 6})) + random.floats({6});
  x = x * sigmoid(x * 2);
  rows.output("y", linear(relu(transpose(x.named("table"), {0, 2, 1, 3})), random.floats({2, 6})));
  for (const Graph& graph : {std::move(rows), classifier()}) {
    const QuantizedGraph result = quantized(graph, samples_of(kImage));
    EXPECT_LT(measured_error(result.graph, graph, samples_of(kImage)), 0.03);
    const Plan plan = Session(compile(reloaded(result.graph), cpu_context())).plan();
    const auto is_conversion = [](const PlanStep& step) {
      return step.operators.find("quantize") != std::string::npos;
    };
    EXPECT_EQ(std::ranges::count_if(plan.steps, is_conversion), 1) << plan;
    EXPECT_LE(std::ranges::count(plan.steps, "lookup", &PlanStep::operators), 2) << plan;
  }
}

TEST(Quantizing, KeepsNodesInFloatByNameOrType) {
  const QuantizedGraph result =
      quantized(classifier(), samples_of(kImage), {.keep_float = {"norm", "linear"}});
  for (const char* name : {"stem", "mean", "fc"})
    EXPECT_FALSE(row_of(result, name).is_integer) << name;
  for (const char* name : {"block", "sum"}) EXPECT_TRUE(row_of(result, name).is_integer) << name;
  EXPECT_EQ(row_of(result, "stem.relu").total, 0);
}

TEST(Quantizing, RandomGraphsStayCloseAndSurviveAFile) {
  const Samples samples = samples_of(RandomGraph::shape(), 2);
  for (int seed = 0; seed < 25; ++seed) {
    SCOPED_TRACE(seed);
    RandomGraph random(seed, {TargetHint::CPU});
    random.graph.output(
        "one product at least",
        linear(random.graph.input_like("w", {DataType::F32, {1, 2}}), Random().floats({2, 2})));
    const Samples pairs{samples.count, [&](std::size_t i) {
                          return std::vector{samples.read(i)[0], Random(i).floats({1, 2})};
                        }};
    const QuantizedGraph result = quantized(random.graph, pairs);
    for (const LayerError& output : result.outputs)
      EXPECT_LT(*output.total, 0.1) << to_string(result);
    const std::vector<Tensor> sample = pairs.read(0);
    expect_identical(result.graph, reloaded(result.graph), {{"x", sample[0]}, {"w", sample[1]}});
  }
}

TEST(Quantizing, SeesIntoAnImportWithAnOpenBatch) {
  const Graph graph = classifier({"n", 1});
  const QuantizedGraph direct = quantized(graph, samples_of({2, 3, 8, 8}, 3));
  const QuantizedGraph imported = quantized(reloaded(graph), samples_of({2, 3, 8, 8}, 3));
  EXPECT_EQ(to_string(imported), to_string(direct));
  expect_identical(direct.graph, reloaded(imported.graph), {{"x", Random().floats({5, 3, 8, 8})}});
}

TEST(Quantizing, AStackOfItemsCountsAsThatManySamples) {
  const Tensor stack = Random().floats({3, 3, 8, 8});
  const Samples items{3, [&](std::size_t i) {
                        const auto at = static_cast<std::int64_t>(i);
                        return std::vector{*slice(stack, {{at}, {at + 1}}).constant()};
                      }};
  EXPECT_EQ(to_json(quantized(classifier(), {1, [&](std::size_t) { return std::vector{stack}; }})),
            to_json(quantized(classifier(), items)));
}

TEST(Quantizing, ADeadFilterKeepsItsBias) {
  Graph graph;
  const Tensor weights({3, 2}, std::vector<float>{0, 0, 1e-30F, -1e-12F, 1, 2});
  graph.output(
      "y", linear(graph.input("x", {1, 2}), weights, Tensor({3}, std::vector<float>{5, -7, 0})));
  EXPECT_LT(measured_error(quantized(graph, samples_of({1, 2})).graph, graph, samples_of({1, 2})),
            1e-3);
}

TEST(Quantizing, HugeValuesGiveNoErrorFigureOrAreRefused) {
  Graph graph;
  const Tensor weights = Random().floats({2, 3, 1, 1});
  graph.output("y", conv2d(graph.input("x", {1, 3, 8, 8}), weights).named("it"));
  const auto up_to = [](double most) {
    const Tensor x = Random().tensor({DataType::F32, kImage}, 0, most);
    return Samples{1, [x](std::size_t) { return std::vector{x}; }};
  };
  const QuantizedGraph result = quantized(graph, up_to(1e20));
  EXPECT_LT(measured_error(result.graph, graph, up_to(1e20)), 0.02);
  EXPECT_FALSE(result.outputs.at(0).total);
  EXPECT_TRUE(fails_with([&] { quantized(graph, up_to(1e38)); }, {"node \"it\"", "too large"}));
}

// Each small weight rounds down by 0.4 steps, and the inputs' mean is 0.5.
TEST(Quantizing, TheBiasTakesOutTheShiftFromRoundedWeights) {
  std::vector<float> weights(256, 0.4F);
  weights[0] = 127;
  Graph graph;
  graph.output("y", linear(abs(graph.input("x", {1, 256})), Tensor({1, 256}, weights),
                           Tensor({1}, std::vector{0.0F})));
  EXPECT_LT(*quantized(graph, samples_of({1, 256})).outputs[0].total, 0.03);
}

TEST(Quantizing, LeastErrorCutsOffARareOutlier) {
  Tensor values = Random().floats({1 << 20});
  values.elements<float>()[0] = 10;
  calibrate::Histogram histogram;
  ASSERT_TRUE(histogram.add(values.elements<float>()));
  const Quantization whole = histogram.quantization(Calibration::MIN_MAX);
  const Quantization cut = histogram.quantization(Calibration::LEAST_ERROR);
  EXPECT_NEAR(whole.scale(), 11.0 / 255, 1e-6);
  EXPECT_LT(cut.scale(), 0.6 * whole.scale());
  EXPECT_LT(histogram.relative_error(cut), 0.8 * histogram.relative_error(whole));
}

TEST(Quantizing, NamesWhatIsWrong) {
  const auto fails = [](const Graph& graph, const Samples& samples, const QuantizeOptions& options,
                        std::initializer_list<std::string> phrases) {
    return fails_with([&] { quantized(graph, samples, options); }, phrases);
  };
  const Samples with_nan{3, [](std::size_t index) {
                           Tensor x = Random().floats(kImage);
                           if (index == 2) x.elements<float>()[5] = NAN;
                           return std::vector{x};
                         }};
  EXPECT_TRUE(fails(classifier(), samples_of(kImage, 0), {}, {"no samples"}));
  EXPECT_TRUE(fails(classifier(), with_nan, {}, {"sample 2", "input \"x\" holds NaN"}));
  EXPECT_TRUE(fails(classifier(), samples_of({1, 3, 8, 9}), {},
                    {"sample 0", "[1, 3, 8, 9]", "[1, 3, 8, 8]"}));
  EXPECT_TRUE(fails(classifier(), samples_of(kImage), {.keep_float = {"stme"}}, {"\"stme\""}));
  EXPECT_TRUE(fails(classifier(), samples_of(kImage), {.keep_float = {"conv", "fc"}},
                    {"nothing to quantise"}));

  Graph graph;
  graph.output("y", linear(log(graph.input("x", {1, 9})).named("logs"), Random().floats({2, 9})));
  EXPECT_TRUE(fails(graph, samples_of({1, 9}), {}, {"sample 0", "node \"logs\"", "NaN"}));
}

}  // namespace
}  // namespace weft::test
