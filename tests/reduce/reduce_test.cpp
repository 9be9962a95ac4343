// Reductions whose results are known without the reference.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <weft/operators/reduce.hpp>

#include "compute/addressable.hpp"
#include "compute/elements.hpp"
#include "tests/support/kernel_test.hpp"
#include "tests/support/reals.hpp"

namespace weft::test {
namespace {

using enum DataType;
using enum Reduction;

class Reductions : public KernelTest {
 protected:
  // The stored numbers of the result, which the reference must give too.
  Reals numbers(const Reduce& op, const Tensor& input) const {
    Tensor found = run(op, {input})[0];
    EXPECT_EQ(relative_error(found, AnyOperator(op).reference({input})[0]), 0);
    found.info.quantization = {};
    return to_reals(found);
  }

  double number(Reduction kind, const Tensor& input) const { return numbers({kind}, input).at(0); }

  // `period`, repeated along a new first axis without taking memory.
  static Tensor repeated(const Tensor& period, std::int64_t times) {
    const TensorInfo info(period.info.type, {times, period.info.count()}, period.info.quantization);
    return {{period.data, info.with_strides({0, 1})}, period.storage()};
  }

  // A vector of these stored numbers.
  static Tensor vector_of(DataType type, const Reals& numbers, const Quantization& codes = {}) {
    Tensor tensor = tensor_of({type, {std::ssize(numbers)}}, numbers);
    tensor.info.quantization = codes;
    return tensor;
  }
};

TEST_P(Reductions, WorkedExample) {
  const std::pair<Reduction, double> kResults[] = {{SUM, 9},          {MEAN, 2.25}, {PRODUCT, 18},
                                                   {SUM_SQUARES, 23}, {MIN, 1},     {MAX, 3},
                                                   {ARGMIN, 1},       {ARGMAX, 0}};
  for (const auto& [kind, result] : kResults) {
    EXPECT_EQ(number(kind, vector_of(F32, {3, 1, 3, 2})), result);
  }
}

TEST_P(Reductions, QuantisedWorkedExample) {
  const Tensor codes = vector_of(U8, {12, 13}, {0.5F, 10});
  EXPECT_EQ(number(SUM, codes), 15);
  EXPECT_EQ(number(PRODUCT, codes), 13);
  EXPECT_EQ(number(MEAN, codes), 12);         // 2.5 steps.
  EXPECT_EQ(number(SUM_SQUARES, codes), 16);  // 6.5 steps.
  EXPECT_EQ(numbers({.kind = MEAN, .output_quantization = {0.125F, 3}}, codes), Reals{13});
}

TEST_P(Reductions, QuantisedSumsSaturate) {
  EXPECT_EQ(number(SUM, vector_of(I8, Reals(128, 2), {1, 0})), 127);
  EXPECT_EQ(number(SUM, vector_of(I8, Reals(128, -2), {1, 0})), -128);
  EXPECT_EQ(number(SUM, vector_of(U8, Reals(128, 2))), 255);
}

TEST_P(Reductions, QuantisedProductsRoundAsTheirRealValuesDo) {
  Reals pairs;
  Reals expected;
  for (int a = -128; a < 128; a += 3) {
    for (int b = -25; b <= 25; ++b) {
      pairs.insert(pairs.end(), {1.0 * a, 1.0 * b});
      const double steps = 0.25 * (a - 4) * (b - 4);  // A quarter of these are ties.
      expected.push_back(std::clamp(std::nearbyint(steps) + 4, -128.0, 127.0));
    }
  }
  Tensor input = vector_of(I8, pairs);
  input.info = {I8, {std::ssize(expected), 2}, {0.25F, 4}};
  EXPECT_EQ(numbers({PRODUCT, {1}}, input), expected);
}

TEST_P(Reductions, QuantisedProductsSurviveWhatOverflowsAFloat) {
  Reals codes(300, 64);               // 8 each.
  codes.insert(codes.end(), 300, 1);  // An eighth each.
  codes.push_back(-24);
  EXPECT_EQ(number(PRODUCT, vector_of(I8, codes, {0.125F, 0})), -24);
  codes[300] = 0;
  EXPECT_EQ(number(PRODUCT, vector_of(I8, codes, {0.125F, 0})), 0);
}

// The factors are 1, 4, 16 or 64 steps, or just under the next of those, where bounds are tightest.
// From row to row more of them are large, so that the products go from vanishing to saturating.
TEST_P(Reductions, LongQuantisedProductsCrossTheWholeRange) {
  constexpr int kLength = 67;
  for (const auto& [small, large] : {std::pair{1, 4}, {3, 15}, {16, 64}, {63, 255}}) {
    for (const int zero : {-128, -3, 127}) {
      if (zero == -3 && large == 255) continue;
      Reals codes;
      for (int i = 0; i < kLength * kLength; ++i) {
        const int distance = i % kLength < i / kLength ? large : small;
        const int side = zero == -3 ? random.pick({-1, 1}) : zero < 0 ? 1 : -1;
        codes.push_back(std::clamp(zero + side * distance, -128, 127));
      }
      const Quantization steps(1 / std::sqrt(1.1F * static_cast<float>(small * large)), zero);
      Tensor input = vector_of(I8, codes);
      input.info = {I8, {kLength, kLength}, steps};
      Reduce product{PRODUCT, {1}};
      product.output_quantization = Quantization(0.3F, 1);
      const Reals found = numbers(product, input);
      EXPECT_EQ(found.front(), 1);
      EXPECT_TRUE(found.back() == -128 || found.back() == 127);
    }
  }
}

TEST_P(Reductions, IntegersWrapButTheirMeanDoesNot) {
  constexpr double kHighest = 2147483647;
  EXPECT_EQ(number(SUM, vector_of(I32, {kHighest, 1})), -kHighest - 1);
  EXPECT_EQ(number(PRODUCT, vector_of(I32, {65536, -65537})), -65536);
  EXPECT_EQ(number(MEAN, vector_of(I32, Reals(99, kHighest))), kHighest);
  EXPECT_EQ(number(MEAN, vector_of(I32, {-3, -4})), -3);
}

TEST_P(Reductions, AnIntegerMeanIsTruncatedJustBelowAWholeNumber) {
  for (const double value : {2147483647.0, -2147483648.0, 1.0, 0.0}) {
    Reals terms(99'991, value);
    EXPECT_EQ(number(MEAN, vector_of(I32, terms)), value);
    terms[7] += value > 0 ? -1 : 1;
    EXPECT_EQ(number(MEAN, vector_of(I32, terms)), value == 0 ? 0 : terms[7]);
  }
}

TEST_P(Reductions, HalvesAreSummedInSinglePrecision) {
  const Tensor input = tensor_of({F16, {1, 1, 64, 64}}, Reals(4096, 32));
  EXPECT_EQ(numbers({MEAN, {-2, -1}}, input), Reals{32});
}

TEST_P(Reductions, FloatSumsStayAccurateOverAHundredMillionTerms) {
  const Tensor period = vector_of(F32, Reals(10'000, 0.1));
  const double term = 0.1F;
  EXPECT_NEAR(to_reals(run(Reduce{SUM}, {repeated(period, 10'000)})[0])[0] / 1e8, term, 3e-7);

  const Tensor columns = repeated(vector_of(F32, Reals(4, 0.1)), 1'000'000);
  for (const double mean : to_reals(run(Reduce{MEAN, {0}}, {columns})[0])) {
    EXPECT_NEAR(mean, term, 3e-7);
  }
}

// As many terms as an input far beyond the caches has, from rows that overlap.
TEST_P(Reductions, ManyRowsKeepTheirOwnResults) {
  constexpr int kRows = 17'001;
  constexpr int kLength = 1001;
  Reals ramp(kRows + kLength);
  std::iota(ramp.begin(), ramp.end(), 0);
  Tensor input = vector_of(I32, ramp);
  input.info = TensorInfo(I32, {kRows, kLength}).with_strides({1, 1});
  const Reals expected(ramp.end() - kRows - 1, ramp.end() - 1);
  EXPECT_EQ(to_reals(run(Reduce{MAX, {1}}, {input})[0]), expected);
}

TEST_P(Reductions, LongProductsOfFactorsNearOneDoNotDrift) {
  const Tensor period = random.tensor({F32, {50'000}}, 0.9995, 1.0005);
  double product = 1;
  for (const double factor : to_reals(period)) product *= factor;
  const double found = to_reals(run(Reduce{PRODUCT}, {repeated(period, 20)})[0])[0];
  EXPECT_NEAR(found / std::pow(product, 20), 1, 2e-7);

  store_real(period, {777}, -INFINITY);
  EXPECT_EQ(number(PRODUCT, period), -INFINITY);
}

TEST_P(Reductions, ByteSumsOutgrow32Bits) {
  const Tensor input = repeated(vector_of(U8, Reals(5000, 254), {1, 3}), 4000);
  EXPECT_EQ(to_reals(run(Reduce{MEAN}, {input})[0]), Reals{251});
}

TEST_P(Reductions, IndicesOfHalvesOutgrow16Bits) {
  for (const int size : {65'472, 65'473, 70'001}) {
    const Tensor input(TensorInfo{F16, {size}});
    store_real(input, {size - 1}, 1);
    EXPECT_EQ(number(ARGMAX, input), size - 1);
  }
}

TEST_P(Reductions, IndicesOfBytesOutgrow8Bits) {
  for (const int size : {192, 193, 257}) {
    const Tensor rows(TensorInfo{U8, {3, size}});
    store_real(rows, {1, size - 1}, 1);
    for (const Tensor& input : {rows, laid_out(rows, rows.info.in_order({1, 0}))}) {
      EXPECT_EQ(numbers({ARGMAX, {1}}, input), (Reals{0, size - 1.0, 0}));
    }
  }
}

// Such a row is searched in pieces.
TEST_P(Reductions, TheFirstExtremeOfALongRowWins) {
  for (const DataType type : {F32, F16}) {
    for (const double extreme : {0.0, double{NAN}}) {
      const Tensor row = vector_of(type, Reals(60'001, -1));
      for (const int at : {60'000, 41'234, 41'230, 9000, 0}) {
        store_real(row, {at}, at % 4 == 0 ? extreme : -extreme);
        EXPECT_EQ(to_reals(run(Reduce{ARGMAX}, {row})[0]), Reals{1.0 * at});
      }
    }
  }
}

// Row `i` of the matrix has its first NaN at `i`, and NaNs of both signs after it.
TEST_P(Reductions, NanWinsAtEveryLengthAndPosition) {
  for (const DataType type : {F32, F16}) {
    for (const int size : {1, 2, 3, 4, 7, 16, 21, 33, 70}) {
      const Tensor rows = random.tensor({type, {size, size}});
      Reals positions;
      for (int i = 0; i < size; ++i) {
        store_real(rows, {i, random.integer(0, size - 1)}, random.coin() ? INFINITY : -INFINITY);
        for (const auto at : {random.integer(i, size - 1), std::int64_t{i}}) {
          store_real(rows, {i, at}, random.coin() ? NAN : -NAN);
        }
        positions.push_back(i);
      }
      for (const Tensor& input : {rows, laid_out(rows, rows.info.in_order({1, 0}))}) {
        EXPECT_EQ(numbers({ARGMAX, {1}}, input), positions);
        EXPECT_EQ(numbers({ARGMIN, {1}}, input), positions);
        for (const Reduction kind : {MIN, MAX, SUM, PRODUCT}) {
          SCOPED_TRACE(describe(Reduce{kind}).type + " of " + to_string(input.info));
          for (const double result : numbers({kind, {1}}, input)) EXPECT_TRUE(std::isnan(result));
        }
      }
    }
  }
}

TEST_P(Reductions, TiesGoToTheLowestIndex) {
  for (const DataType type : {F32, F16, I32, U8, I8}) {
    for (const double value : {-INFINITY, INFINITY}) {  // Or the integer that it saturates to.
      EXPECT_EQ(number(ARGMAX, vector_of(type, Reals(301, value))), 0);
      EXPECT_EQ(number(ARGMIN, vector_of(type, Reals(301, value))), 0);
    }
    EXPECT_EQ(number(ARGMAX, vector_of(type, {-0.0, 0.0})), 0);
    EXPECT_EQ(number(ARGMIN, vector_of(type, {0.0, -0.0})), 0);
  }
}

// Wide columns are not read from top to bottom. Column `i` has its best in rows `i % 40` and below.
TEST_P(Reductions, TheFirstOfEqualsWinsInWideColumns) {
  constexpr int kRows = 43;
  constexpr int kColumns = 520;
  const auto check = [&](DataType type, Reduction kind, double worse, double best, double equal) {
    Reals values(kRows * kColumns, worse);
    Reals positions;
    for (int i = 0; i < kColumns; ++i) {
      values[i % 40 * kColumns + i] = best;
      values[random.integer(i % 40 + 1, kRows - 1) * kColumns + i] = equal;
      positions.push_back(i % 40);
    }
    EXPECT_EQ(numbers({kind, {0}}, tensor_of({type, {kRows, kColumns}}, values)), positions);
  };
  for (const DataType type : {F32, F16, I32, I8}) {
    check(type, ARGMAX, -INFINITY, -0.0, 0.0);
    check(type, ARGMIN, INFINITY, 0.0, -0.0);
    if (!is_float(type)) continue;
    check(type, ARGMAX, INFINITY, -NAN, NAN);
    check(type, ARGMIN, -INFINITY, NAN, -NAN);
  }
}

// The deepest blocks, whose sums and positions just fit their narrow lanes.
TEST_P(Reductions, BytesDoNotOverflowDownLongColumns) {
  const TensorInfo info(U8, {256, 520});
  Reals values(info.count(), 255);
  EXPECT_EQ(numbers({MEAN, {0}}, tensor_of(info, values)), Reals(520, 255));
  std::fill(values.end() - 520, values.end(), 254);
  EXPECT_EQ(numbers({ARGMIN, {0}}, tensor_of(info, values)), Reals(520, 255));
  const Tensor rows = tensor_of({U8, {4, 8192}}, Reals(4 * 8192, 255));
  EXPECT_EQ(numbers({MEAN, {1}}, rows), Reals(4, 255));
}

TEST_P(Reductions, WiderLanesDoNotOverflowDownLongerColumns) {
  constexpr int kRows = 70'000;
  Reduce squares{SUM_SQUARES, {0}};
  squares.output_quantization = Quantization(kRows * 255 * 2.55F, 0);
  const Tensor row = vector_of(U8, Reals(3, 255));
  EXPECT_EQ(numbers(squares, repeated(row, kRows)), Reals(3, 100));
  Reals halves(3 * kRows, 0);
  halves[3 * 32'767] = halves[3 * (kRows - 1) + 1] = 1;
  Tensor columns = vector_of(F16, halves);
  columns.info = TensorInfo(F16, {kRows, 2}).with_strides({3, 1});  // Gaps prevent folding.
  EXPECT_EQ(numbers({ARGMAX, {0}}, columns), (Reals{32'767, kRows - 1}));
}

TEST_P(Reductions, AnIndexCountsRowMajorWhateverTheLayout) {
  const Tensor rows = tensor_of({F32, {2, 3}}, {0, 0, 7, 7, 0, 0});
  const Tensor columns = laid_out(rows, rows.info.in_order({1, 0}));
  EXPECT_EQ(numbers({ARGMAX, {1, 0}}, columns), Reals{2});

  const Tensor narrow = run(Reduce{ARGMAX, {1}, true, I32}, {columns})[0];
  EXPECT_TRUE(same_bits(narrow, Tensor({2, 1}, std::vector<std::int32_t>{2, 0})));
}

TEST_P(Reductions, OfNoElements) {
  const auto of_none = [&](Reduction kind, DataType type, const Quantization& codes = {}) {
    const Reals results = numbers({kind, {0, 2}}, Tensor(TensorInfo{type, {3, 2, 0}, codes}));
    EXPECT_EQ(std::ssize(results), 2);
    return results.at(1);
  };
  for (const DataType type : {F32, F16}) {
    EXPECT_EQ(of_none(SUM, type), 0);
    EXPECT_EQ(of_none(PRODUCT, type), 1);
    EXPECT_TRUE(std::isnan(of_none(MEAN, type)));
    EXPECT_EQ(of_none(MIN, type), INFINITY);
    EXPECT_EQ(of_none(MAX, type), -INFINITY);
  }
  EXPECT_EQ(of_none(MEAN, I32), 0);
  EXPECT_EQ(of_none(MAX, I32), -2147483648.0);
  EXPECT_EQ(of_none(MEAN, U8, {0.5F, 10}), 10);
  EXPECT_EQ(of_none(PRODUCT, U8, {0.5F, 10}), 12);
  EXPECT_EQ(of_none(MIN, I8, {0.5F, 10}), 127);
}

TEST_P(Reductions, RefuseWhatTheyCannotHold) {
  const auto refusal = [&](Reduction kind, const Tensor& input) {
    return select(Reduce{kind}, {input}).refusal;
  };
  EXPECT_NE(refusal(SUM, vector_of(F64, {1})).find("f64"), std::string::npos);
  if (kHas32BitAddresses) return;
  const Tensor huge = repeated(vector_of(F32, {1, 2}), 1 << 30);
  EXPECT_NE(refusal(ARGMAX, huge).find("2147483648 terms"), std::string::npos);
}

WEFT_ON_EVERY_TARGET(Reductions);

TensorInfo output_of(const Reduce& op, const TensorInfo& input) {
  return infer(op, std::vector<Operand>{input})[0];
}

TEST(ReduceRules, Shapes) {
  const TensorInfo input(F16, {2, 3, 4, 5});
  EXPECT_EQ(output_of({SUM, {-1, 1}}, input), TensorInfo(F16, {2, 4}));
  EXPECT_EQ(output_of({MAX, {0, 2}, true}, input), TensorInfo(F16, {1, 3, 1, 5}));
  EXPECT_EQ(output_of({ARGMIN}, input), TensorInfo(I64, {}));
}

TEST(ReduceRules, ErrorsNameTheMistake) {
  const auto inferring = [](const Reduce& op, const TensorInfo& input) {
    return [=] { output_of(op, input); };
  };
  const TensorInfo floats(F32, {2, 0, 4});
  const TensorInfo codes(U8, {2}, {1, 0});
  EXPECT_TRUE(fails_with(inferring({SUM, {2, -1}}, floats), {"[2, -1]", "axis 2 twice"}));
  EXPECT_TRUE(fails_with(inferring({SUM, {3}}, floats), {"axis is 3", "-3 to 2"}));
  EXPECT_TRUE(fails_with(inferring({ARGMAX, {1}}, floats), {"0 elements"}));
  EXPECT_TRUE(fails_with(inferring({ARGMAX, {0}, false, U8}, floats), {"u8", "i64 or i32"}));
  EXPECT_TRUE(fails_with(inferring({SUM}, {BOOL, {2}}), {"bool"}));
  EXPECT_TRUE(fails_with(inferring({SUM}, {U8, {2}, {{1, 2}, {0, 0}, 0}}), {"2 scales"}));
  EXPECT_TRUE(fails_with(inferring({SUM}, {I8, {2}, {1, 128}}), {"128", "-128 to 127"}));
  EXPECT_TRUE(fails_with(inferring({.output_quantization = {2, 0}}, floats), {"quantised", "f32"}));
  EXPECT_TRUE(
      fails_with(inferring({.kind = MAX, .output_quantization = {2, 0}}, codes), {"scale 2"}));
  if (kHas32BitAddresses) return;
  EXPECT_TRUE(fails_with(inferring({ARGMAX, {}, false, I32}, {U8, {1LL << 31}}), {"2147483648"}));
}

TEST(ReduceReference, Keeps64BitIntegersExact) {
  constexpr std::int64_t kLarge = (std::int64_t{1} << 60) + 1;
  const Tensor input({2}, std::vector<std::int64_t>{kLarge, 2});
  const auto result = [&](Reduction kind) {
    return AnyOperator(Reduce{kind}).reference({input})[0].elements<std::int64_t>()[0];
  };
  EXPECT_EQ(result(PRODUCT), 2 * kLarge);
  EXPECT_EQ(result(MAX), kLarge);
}

}  // namespace
}  // namespace weft::test
