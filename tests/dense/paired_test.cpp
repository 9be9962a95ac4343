// Paired products round unlike plain ones, so these tests hold each row, or each result, to its own
// size. On the other targets they show that plain products meet the same bounds.
#include <array>
#include <cmath>

#include <weft/operators/matmul.hpp>

#include "compute/host_memory.hpp"
#include "tests/dense/conv_fixture.hpp"
#include "tests/support/selections.hpp"

namespace weft::test {
namespace {

constexpr std::int64_t kRows = 27;
constexpr std::int64_t kDepth = 200;
constexpr std::int64_t kColumns = 190;

class PairedTest : public ConvTest {
 protected:
  // AVX2 gains less, and so pairs only products that fill its tiles well.
  void expect_paired(const AnyOperator& op, const std::vector<Tensor>& inputs, const Offer& offer,
                     bool on_avx2 = false) {
    if (GetParam() == "avx2" && !on_avx2) return;
    EXPECT_EQ(select(op, inputs, offer).kernel.starts_with("paired"),
              GetParam().starts_with("avx"));
  }

  float& x(std::int64_t row, std::int64_t step) {
    return factors[0].elements<float>()[row * kDepth + step];
  }
  float& w(std::int64_t step, std::int64_t column) {
    return factors[1].elements<float>()[step * kColumns + column];
  }

  template <class Body>
  static void for_each(std::int64_t rows, std::int64_t columns, const Body& body) {
    for (std::int64_t at = 0; at < rows * columns; ++at) body(at / columns, at % columns);
  }

  // Each result may be off by `tolerance` times the sum of the sizes of its own terms.
  void expect_accurate(double tolerance = 1e-6) {
    expect_paired(MatMul{}, factors, {{1}}, true);
    const std::vector<double> found = to_reals(run(MatMul{}, factors, {{1}})[0]);
    std::int64_t wrong = 0;
    for_each(kRows, kColumns, [&](std::int64_t row, std::int64_t column) {
      double sum = 0;
      double sizes = 0;
      for (std::int64_t step = 0; step < kDepth; ++step) {
        const double term = double{x(row, step)} * w(step, column);
        sum += term;
        sizes += std::abs(term);
      }
      const double result = found[row * kColumns + column];
      const bool right = std::isfinite(sum)
                             ? std::abs(result - sum) <= tolerance * sizes
                             : result == sum || (std::isnan(result) && std::isnan(sum));
      wrong += right ? 0 : 1;
    });
    EXPECT_EQ(wrong, 0);
  }

  float power_of_ten(double most) {
    return static_cast<float>(std::pow(10, random.real(-most, most)));
  }

  std::vector<Tensor> factors{random.floats({kRows, kDepth}), random.floats({kDepth, kColumns})};
};

TEST_P(PairedTest, RaggedSizesAndEveryEpilogue) {
  for (std::int64_t rows = 12; rows < 21; ++rows) {
    const std::int64_t depth = rows % 3 == 0 ? 1000 + rows : random.integer(130, 200);
    const std::int64_t columns = 100 + 3 * rows;
    const MatMul matmul{random.coin(), rows % 2 == 0 ? residual_and_relu() : Epilogue{}};
    const std::int64_t matrices = rows % 4 == 1 ? 2 : 1;
    std::vector<Tensor> inputs{random.floats({matrices, rows, depth}),
                               random.floats(matmul.transpose_b ? Shape{matrices, columns, depth}
                                                                : Shape{matrices, depth, columns}),
                               random.floats({columns})};
    if (matmul.epilogue.residual) inputs.push_back(random.floats({matrices, rows, columns}));
    expect_paired(matmul, inputs, {{1, 2}});
    expect_matches_reference(matmul, inputs, kTolerance, {{1, 2}});
  }
}

TEST_P(PairedTest, Convolutions) {
  const auto check_paired = [&](const Conv& conv, const Shape& input, const Shape& weights,
                                ConvolutionMethod method) {
    const std::vector<Tensor> inputs = operands(conv, input, weights);
    const Offer offer{{1, 2}, &TensorInfo::channels_last, method};
    expect_paired(conv, inputs, offer);
    check(conv, inputs, offer);
  };
  check_paired({{2, 2}, {1, 1}, {}, 2, residual_and_relu()}, {1, 122, 9, 7}, {200, 61, 3, 3},
               ConvolutionMethod::AUTOMATIC);
  check_paired({{}, {1, 1}, {}, 2, residual_and_relu()}, {13, 202, 2, 2}, {250, 101, 3, 3},
               ConvolutionMethod::WINOGRAD);
}

// The first-level cache tells which tiles suit the core.
TEST_P(PairedTest, EveryTileOfEitherCore) {
  if (GetParam() != "avx512") return;
  cpu::Device device = cpu_device(GetParam());
  const auto check_paired = [&](const AnyOperator& op, const std::vector<Tensor>& inputs,
                                const Offer& offer, double tolerance) {
    const Selection selection = op.select(op.signature(inputs, offer), device);
    EXPECT_TRUE(selection.kernel.starts_with("paired")) << selection.kernel;
    expect_selection_matches(op, selection, inputs, tolerance, GetParam());
  };
  for (const std::size_t kibibytes : {32, 48}) {
    device.l1_bytes = kibibytes << 10;
    for (std::int64_t rows = 12; rows < 21; ++rows) {
      const std::int64_t depth = random.integer(130, 140);
      check_paired(MatMul{}, {random.floats({rows, depth}), random.floats({depth, 13 * rows})},
                   {{1}}, kTolerance);
    }
    const Conv conv{{}, {1, 1}};
    check_paired(conv, operands(conv, {1, 130, 7, 26}, {203, 130, 3, 3}),
                 {{1, 2}, &TensorInfo::channels_last, ConvolutionMethod::WINOGRAD},
                 kWinogradTolerance);
  }
}

// With few zeros and with so many that they are skipped; three threads then leave some columns to
// the other tile.
TEST_P(PairedTest, WovenRows) {
  if (GetParam() != "avx2") return;
  const auto check_paired = [&](const AnyOperator& op, const std::vector<Tensor>& inputs) {
    const Offer offer{
        {1, 2}, inputs[0].info.rank() == 4 ? &TensorInfo::channels_last : &TensorInfo::row_major};
    expect_paired(op, inputs, offer, true);
    expect_matches_reference(op, inputs, kTolerance, offer);
    for (float& value : std::span(static_cast<float*>(inputs[0].data), inputs[0].info.count()))
      value = random.real(0, 1) < 0.2 ? value : 0;
    expect_matches_reference(op, inputs, kTolerance, offer);
  };
  for (const auto [rows, depth, columns] :
       {std::array{61, 176, 255}, {62, 290, 356}, {63, 129, 208}, {124, 560, 112}}) {
    check_paired(MatMul{false, residual_and_relu()},
                 {random.floats({rows, depth}), random.floats({depth, columns}),
                  random.floats({columns}), random.floats({rows, columns})});
  }
  const Conv conv{{2, 1}, {1, 1}, {}, 2, residual_and_relu()};
  check_paired(conv, operands(conv, {1, 122, 7, 6}, {320, 61, 3, 3}));
}

// Five threads get too few columns each to skip zeros, and one skips them.
TEST_P(PairedTest, ThreadsChangeNoBitOfASparseBlock) {
  for (float& value : factors[0].elements<float>()) value = random.real(0, 1) < 0.2 ? value : 0;
  const Selection selection = select(MatMul{}, factors, {{1}});
  const std::unique_ptr<IFunction> function = selection.make(selection.signature);
  const auto run_on = [&](int threads) {
    const Tensor result(selection.signature.outputs[0]);
    const HostMemory scratch(function->scratch_bytes(threads));
    const std::array inputs{Buffer{factors[0].data}, Buffer{factors[1].data}};
    const std::array outputs{Buffer{result.data}};
    function->run({inputs, outputs, Buffer{scratch.data()}, make_thread_pool(threads).get()});
    return to_reals(result);
  };
  EXPECT_EQ(run_on(1), run_on(5));
}

// Weights that outgrow the second-level cache get blocks of enough tiles.
TEST_P(PairedTest, WovenWinogradTiles) {
  if (GetParam() != "avx2") return;
  cpu::Device device = cpu_device(GetParam());
  device.l2_bytes = 256 << 10;
  const Conv conv{{}, {1, 1}};
  const AnyOperator op = conv;
  const std::vector<Tensor> inputs = operands(conv, {47, 128, 2, 2}, {175, 128, 3, 3});
  const Selection selection = op.select(
      op.signature(inputs, {{1, 2}, &TensorInfo::channels_last, ConvolutionMethod::WINOGRAD}),
      device);
  EXPECT_TRUE(selection.kernel.starts_with("paired winograd")) << selection.kernel;
  expect_selection_matches(op, selection, inputs, kWinogradTolerance, GetParam());
}

TEST_P(PairedTest, RowsStepsAndColumnsOfAnySize) {
  std::vector<float> sizes(kDepth);
  for (float& size : sizes) size = power_of_ten(6);
  for_each(kRows, kDepth, [&](auto row, auto step) {
    x(row, step) *= std::pow(10.0F, 2 * row - kRows) * sizes[step];
  });
  for_each(kDepth, kColumns, [&](auto step, auto column) {
    w(step, column) *= std::pow(10.0F, column % 7 - 3) / sizes[step];
  });
  expect_accurate();
}

TEST_P(PairedTest, RowsOfOneSignOrNearlyEmpty) {
  for_each(kRows, kDepth, [&](auto row, auto step) {
    x(row, step) = row % 2 == 0 ? 10 + x(row, step) : (step + row) % 20 < 2 ? x(row, step) : 0;
  });
  expect_accurate(4e-6);
}

TEST_P(PairedTest, ZerosGiveZerosAndInfinitiesStay) {
  for (std::int64_t step = 0; step < kDepth; ++step) x(3, step) = w(step, 5) = 0;
  x(9, 0) = INFINITY;
  x(17, 1) = NAN;
  w(2, 77) = -INFINITY;
  expect_accurate();
}

TEST_P(PairedTest, ColumnsThatIgnoreTheLargeHalfOfARow) {
  for_each(kRows, kDepth / 2, [&](auto row, auto step) { x(row, step) *= 1e6F; });
  for_each(kDepth / 2, kColumns / 2, [&](auto step, auto column) { w(step, 2 * column) = 0; });
  expect_accurate();
}

TEST_P(PairedTest, ColumnsThatIgnoreOneLargeStep) {
  for (std::int64_t row = 0; row < kRows; ++row) x(row, row < 16 ? 7 : 8) = row < 16 ? 1e7F : 1e20F;
  for (std::int64_t column = 0; column < kColumns; ++column)
    w(8, column) = w(7, column / 2 * 2) = 0;
  expect_accurate(4e-6);
}

TEST_P(PairedTest, ASelectionKeepsTinyValues) {
  for_each(kDepth, kColumns,
           [&](auto step, auto column) { w(step, column) = step == column ? 1 : 0; });
  for (float& value : factors[0].elements<float>()) value = (2 + value) * 1e-34F;
  expect_accurate(kExact);
}

TEST_P(PairedTest, IntegerSumsAreExact) {
  for (const Tensor& factor : factors) {
    for (float& value : factor.elements<float>()) value = std::round(255 * value);
  }
  expect_accurate(kExact);
}

WEFT_ON_EVERY_CPU(PairedTest);

}  // namespace
}  // namespace weft::test
