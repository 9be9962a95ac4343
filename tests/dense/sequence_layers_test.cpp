// The Fourier transform, the recurrent layers and attention, each against its definition.
#include <cmath>
#include <numbers>

#include "compute/elements.hpp"
#include "tests/graph/expect_function.hpp"

namespace weft::test {
namespace {

using enum DataType;

// Of [n, signals, parts], along the first axis.
Reals summed_dft(const Tensor& x, double sign) {
  const Shape shape = x.info.shape;
  const Reals values = to_reals(x);
  const auto n = static_cast<double>(shape[0]);
  Reals result;
  for_each_index(shape.slice(0, 2), [&](const Dims& at) {
    double real = 0;
    double imaginary = 0;
    for (std::int64_t j = 0; j < shape[0]; ++j) {
      const double angle = sign * 2 * std::numbers::pi * static_cast<double>(j * at[0]) / n;
      const double* const parts = &values[(j * shape[1] + at[1]) * shape[2]];
      const double second = shape[2] == 2 ? parts[1] : 0;
      real += parts[0] * std::cos(angle) - second * std::sin(angle);
      imaginary += parts[0] * std::sin(angle) + second * std::cos(angle);
    }
    result.insert(result.end(), {real / (sign > 0 ? n : 1), imaginary / (sign > 0 ? n : 1)});
  });
  return result;
}

TEST(Dft, MatchesItsDefinitionInOneStageOrSeveral) {
  Random random;
  int trial = 0;
  for (const std::int64_t n : {400, 1, 7, 131, 2 * 131, 37 * 41}) {
    const bool inverse = trial % 2 == 1;
    const Tensor x = random.floats({n, n > 400 ? 1 : 2, trial % 3 == 0 ? 1 : 2});
    expect_function([&](const Value& in) { return dft(in, {.axis = 0, .inverse = inverse}); }, x,
                    summed_dft(x, inverse ? 1 : -1), 3e-6, trial);
    ++trial;
  }
}

TEST(Dft, AOneSidedSpectrumGivesItsSignalBack) {
  for (const std::int64_t n : {6, 9, 3 * 4096}) {
    const Tensor x = Random().floats({2, n, 1});
    const auto there_and_back = [n](const Value& in) {
      const Value spectrum = dft(in, {.one_sided = true});
      EXPECT_EQ(spectrum.shape(), (Shape{2, n / 2 + 1, 2}));
      return dft(spectrum, {.length = n, .inverse = true, .one_sided = true});
    };
    expect_function(there_and_back, x, to_reals(x), 3e-6, 1);
  }
}

TEST(Dft, PadsToItsLengthAndRefusesLargePrimes) {
  const Tensor x = tensor_of({F32, {2, 1}}, {1, 2});
  EXPECT_EQ(to_reals(*dft(x, {.length = 4}).constant()), (Reals{3, 0, 1, -2, -1, 0, 1, 2}));
  EXPECT_TRUE(fails_with([&] { dft(x, {.length = 2053}); }, {"2053", "above 2048"}));
  EXPECT_TRUE(fails_with([&] { dft(x, {.axis = 1}); }, {"axis is 1"}));
}

// Two sequences of three steps, with one feature and a state of one, so that all is scalar.
class Recurrent : public testing::Test {
 protected:
  static double logistic(double sum) { return 1 / (1 + std::exp(-sum)); }

  RecurrentWeights weights_for(std::int64_t gates) {
    const Tensor all = random.floats({4, gates});
    numbers = to_reals(all);
    const std::vector<Value> rows = unstack(all);
    return {reshape(rows[0], {gates, 1}), reshape(rows[1], {gates, 1}), rows[2], rows[3]};
  }
  double from_input(std::size_t gate, double input) const {
    return numbers[gate] * input + numbers[numbers.size() / 2 + gate];
  }
  double from_state(std::size_t gate, double hidden) const {
    return numbers[numbers.size() / 4 + gate] * hidden + numbers[numbers.size() / 4 * 3 + gate];
  }
  double sum(std::size_t gate, double input, double hidden) const {
    return from_input(gate, input) + from_state(gate, hidden);
  }

  Random random;
  Tensor x = random.floats({3, 2, 1});
  Reals numbers;
};

TEST_F(Recurrent, RnnRunsBackwardsOverEachLength) {
  const RecurrentWeights weights = weights_for(1);
  const Reals in = to_reals(x);
  const auto step = [&](int at, double hidden) { return std::tanh(sum(0, in[at], hidden)); };
  const RecurrentOptions options{.reverse = true,
                                 .first = {tensor_of({F32, {2, 1}}, {0.5, -0.25})},
                                 .lengths = tensor_of({I32, {2}}, {2, 1})};
  expect_function([&](const Value& v) { return rnn(v, weights, options).outputs; }, x,
                  {step(0, step(2, 0.5)), step(1, -0.25), step(2, 0.5), 0, 0, 0}, 1e-5, 1);
}

TEST_F(Recurrent, GruResetsBeforeOrAfterItsProduct) {
  const RecurrentWeights weights = weights_for(3);
  for (const bool after : {false, true}) {
    Reals outputs = to_reals(x);
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      const double in = outputs[at];
      const double h = at < 2 ? 0 : outputs[at - 2];
      const double z = logistic(sum(0, in, h));
      const double r = logistic(sum(1, in, h));
      const double past = after ? r * from_state(2, h) : from_state(2, r * h);
      outputs[at] = (1 - z) * std::tanh(from_input(2, in) + past) + z * h;
    }
    expect_function(
        [&](const Value& v) { return gru(v, weights, {.reset_after_product = after}).outputs; }, x,
        outputs, 1e-5, 1);
  }
}

TEST_F(Recurrent, LstmWithPeepholesCouplingAndALimit) {
  RecurrentWeights weights = weights_for(4);
  weights.peepholes = tensor_of({F32, {3}}, {0.5, -1, 2});
  for (const bool coupled : {false, true}) {
    const double limit = coupled ? 0.125 : 100;
    Reals outputs = to_reals(x);
    Reals cells(2);
    for (std::size_t at = 0; at < outputs.size(); ++at) {
      const double in = outputs[at];
      const double h = at < 2 ? 0 : outputs[at - 2];
      double& c = cells[at % 2];
      const double input = logistic(sum(0, in, h) + 0.5 * c);
      const double forget = coupled ? 1 - input : logistic(sum(2, in, h) + 2 * c);
      c = std::clamp(forget * c + input * std::tanh(sum(3, in, h)), -limit, limit);
      outputs[at] = logistic(sum(1, in, h) - c) * std::tanh(c);
    }
    outputs.insert(outputs.end(), cells.begin(), cells.end());
    const auto layer = [&](const Value& v) {
      const Recurrence result =
          lstm(v, weights, {.couple_gates = coupled, .cell_limit = static_cast<float>(limit)});
      return concat({result.outputs, stack({result.last.cell})}, 0);
    };
    expect_function(layer, x, outputs, 1e-5, 1);
  }
  EXPECT_TRUE(fails_with([&] { gru(x, weights); }, {"gru", "peepholes"}));
  EXPECT_TRUE(fails_with([&] { lstm(x, weights_for(3)); }, {"[3, 1]", "expected [4, 1]"}));
}

// Query 0 weighs the three keys 1 : 1 : 1, and query 1 weighs them 1 : 2 : 4.
TEST(Attention, SharesHeadsAndMasks) {
  const Tensor queries = tensor_of({F32, {1, 2, 2, 1}}, {0, std::log(2), std::log(2), 0});
  const Tensor keys = tensor_of({F32, {1, 1, 3, 1}}, {0, 1, 2});
  const Tensor values = tensor_of({F32, {1, 1, 3, 1}}, {21, 0, 42});
  const auto expect = [&](const AttentionOptions& options, const Reals& expected) {
    expect_function([&](const Value& q) { return attention(q, keys, values, options); }, queries,
                    expected, 1e-6, 1);
  };
  expect({}, {21, 27, 27, 21});
  expect({.causal = true}, {21, 7, 21, 10.5});
  expect({.causal = true, .past = 1}, {10.5, 27, 7, 21});
  expect({.mask = tensor_of({BOOL, {3}}, {0, 1, 1})}, {21, 28, 28, 21});
  expect({.key_counts = tensor_of({I32, {1}}, {2})}, {10.5, 7, 7, 10.5});
  EXPECT_TRUE(fails_with([&] { attention(keys, queries, values); }, {"1 query heads", "2 heads"}));
}

}  // namespace
}  // namespace weft::test
