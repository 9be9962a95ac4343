// The steps in the forms that tests/dense leaves out.
#include "tests/dense/steps_fixture.hpp"

namespace weft::test {
namespace {

using SmallSteps = StepsTest;

TEST_P(SmallSteps, PlainCodesAreStaged) {
  const Pose pose = with_steps("opencl_one_unit", false);
  for (const int channels : {3, 8}) check_windows(pose, "staged gemm 32x32", channels);
}

TEST_P(SmallSteps, ByteDotsAreStaged) {
  for (const int channels : {4, 16}) {
    check_windows(with_steps("opencl_one_unit"), "staged gemm 32x32, byte dot", channels);
  }
}

// The twin of the matrix units is slow to simulate, so these tiles are smaller than any in use.
// Between them they have several of everything but octets.
constexpr opencl::dense::MmaTile kDeep{1, 2, 1, 1, 2, 2, 2, 2};
constexpr opencl::dense::MmaTile kTall{1, 1, 2, 1, 1, 1, 3};

TEST_P(SmallSteps, CodesOnMatrixUnits) {
  schedule = {kTall};
  check_windows(opencl_device("opencl_mma"), "mma gemm 16x32");
}

TEST_P(SmallSteps, CodesOnMatrixUnitsSplitRaggedRows) {
  schedule = {kTall, 2};
  check_matrices(opencl_device("opencl_mma"), "mma gemm 16x32, 2 splits", 2, 67);
}

TEST_P(SmallSteps, FloatsOnMatrixUnitsSplitWithAResidual) {
  const auto tensor = [&](const Shape& shape) { return random.tensor({F16, shape}); };
  schedule = {kDeep, 2};
  check(opencl_device("opencl_mma"), "mma gemm 8x64, 2 splits", MatMul{false, {.residual = true}},
        {tensor({3, 72}), tensor({72, 40}), random.floats({40}), tensor({3, 40})}, {{1}}, 1e-3);
}

TEST_P(SmallSteps, CodesOnMatrixUnitsTakeWeightsDirectly) {
  schedule = opencl::dense::MmaSchedule{{1, 1, 1, 2, 1, 2, 2, 1, opencl::dense::Feed::DIRECT}};
  check_matrices(opencl_device("opencl_mma"), "direct mma gemm 8x64", 2, 144);
}

TEST_P(SmallSteps, AWarpgroupOfMatrixUnits) {
  const Pose pose = opencl_device("opencl_mma");
  if (!runs_warpgroups(*pose)) GTEST_SKIP() << "this GPU has no wgmma";
  schedule = opencl::dense::MmaSchedule{{8, 1, 1, 4, 1, 2, 2, 1, opencl::dense::Feed::WARPGROUP}};
  check(pose, "warpgroup mma gemm 64x128", MatMul{},
        {random.tensor({BF16, {11, 72}}), random.tensor({BF16, {72, 40}})}, {{1}}, 8e-3);
  check_matrices(pose, "warpgroup mma gemm 64x128", 2, 48);
}

TEST_P(SmallSteps, CodesInStripsOnMatrixUnits) {
  const Pose pose = opencl_device("opencl_mma");
  if (!runs_warpgroups(*pose)) GTEST_SKIP() << "this GPU has no wgmma";
  schedule = opencl::dense::MmaSchedule{{8, 1, 1, 4, 1, 9, 2, 1, opencl::dense::Feed::STRIPS}};
  check_conv(pose, "strip mma gemm 64x64", {.padding = {1, 1}}, codes(U8, {1, 64, 2, 9}),
             weights(I8, {20, 64, 3, 3}, 0));
}

TEST_P(SmallSteps, FloatsAreSplitInStripsOnMatrixUnits) {
  const Pose pose = opencl_device("opencl_mma");
  if (!runs_warpgroups(*pose)) GTEST_SKIP() << "this GPU has no wgmma";
  // The twin allows a tile that is quicker to simulate.
  const int lines = pose->info().matrix_units == opencl::MatrixUnits::PTX ? 8 : 2;
  schedule = opencl::dense::MmaSchedule{{lines, 1, 1, 4, 1, 9, 2, 1, opencl::dense::Feed::STRIPS}};
  check(pose, "strip split mma", Conv{.padding = {1, 1}},
        {channels_last(random.floats({1, 48, 1, 3})), random.floats({4, 48, 3, 3})},
        {{1}, &TensorInfo::channels_last}, 1e-6);
}

TEST_P(SmallSteps, SplitFloatsOnMatrixUnitsMeetAnInfinity) {
  const std::vector inputs{random.floats({9, 20}), random.floats({20, 7})};
  inputs[0].elements<float>()[3] = INFINITY;
  schedule = {kTall};
  check(opencl_device("opencl_mma"), "split mma", MatMul{}, inputs, {{1}}, 1e-6);
}

TEST_P(SmallSteps, HalvesAreStaged) { check_halves(with_steps("opencl_one_unit")); }

WEFT_ON_TARGETS(SmallSteps, testing::Values("opencl"));

}  // namespace
}  // namespace weft::test
