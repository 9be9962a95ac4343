// Each type and each tile is a program, so more combinations are left to tests/oclgrind.
#include <weft/weft.hpp>

#include "graph/operator_node.hpp"
#include "tests/dense/steps_fixture.hpp"

namespace weft::test {
namespace {

using Steps = StepsTest;

TEST_P(Steps, PlainCodesStream) {
  const Pose pose = with_steps("opencl_mobile", false);
  check_windows(pose, "streamed gemm 4x8", 3);
  check_matrices(pose, "streamed gemm 4x8, 3 splits", 3, 101);
}

TEST_P(Steps, ByteDotsStream) {
  for (const int channels : {4, 12}) check_windows(with_steps("opencl_mobile"), "dot", channels);
}

TEST_P(Steps, CodesOnMatrixUnits) { check_windows(opencl_device("opencl_mma"), "mma"); }

// The first tile's warps share their sums in local memory, and the second's own them.
TEST_P(Steps, CodesEndInEveryWayOnMatrixUnits) {
  const Codes rectified{I8, {0.4F, -128}};
  for (const opencl::dense::MmaTile tile :
       {opencl::dense::MmaTile{2, 1, 1, 1, 4, 4, 4}, {4, 1, 4, 1, 1, 1, 2}}) {
    schedule = {tile};
    for (const Requantization& stages : {Requantization{rectified},
                                         {result()},
                                         {result(), result()},
                                         {result(), {}, lookup()},
                                         {result(), result(), lookup()}}) {
      std::vector inputs{codes(U8, {11, 32}), weights(I8, {48, 32}, 0)};
      add_operands(stages, inputs, {11, 48}, -1);
      check(opencl_device("opencl_mma"), "mma", QuantizedMatMul{true, stages}, inputs, {{1}});
    }
  }
}

TEST_P(Steps, DepthwiseCodes) {
  const Pose pose = with_steps("opencl_mobile");
  check_conv(pose, "depthwise 1x4", {{1, 2}, {1, 2, 0, 1}, {}, 12}, codes(I8, {2, 12, 4, 5}),
             weights(U8, {12, 1, 3, 3}, 0, false));
  for (const int filters : {9, 18}) {
    check_conv(pose, "sliding", {{}, {1, 1}, {2}, 9}, codes(I8, {1, 9, 7}),
               weights(I8, {filters, 1, 3}, 0), false, filters == 9);
  }
}

TEST_P(Steps, AnyWeightsGiveSumsThatWrapOrFloats) {
  const Pose pose = opencl_device();
  const std::vector inputs{codes(I8, {2, 7, 13}), weights(U8, {2, 13, 19}, 2, false),
                           random.tensor({I32, {19}}, INT32_MAX - 9e3, INT32_MAX)};
  check(pose, "gemm", QuantizedMatMul{false, {{I32}}}, inputs, {{1}});
  check(pose, "gemm", QuantizedMatMul{false, {{F32}}}, inputs, {});
}

TEST_P(Steps, CodesRoundTiesToEven) {
  const Tensor x = tensor_of({U8, {4, 1}, {1, 9}}, {1, 3, -1, -3});
  const Tensor half = tensor_of({I8, {1, 1}, {0.5, 0}}, {0.5});
  const QuantizedMatMul op{false, {{I8, {1, 3}}}};
  const Posed posed{op, {{I8, {4, 1}, {1, 3}}}, with_steps("opencl_mobile")};
  EXPECT_EQ(to_reals(run(posed, {x, half})[0]), (std::vector<double>{0, 2, 0, -2}));
}

TEST_P(Steps, HalvesAreFlushedToFloat32) { check_halves(with_steps("opencl_mobile")); }

// A sum in float16 would stall at 2048.
TEST_P(Steps, LongSumsOfHalvesKeepGrowing) {
  const Tensor ones = tensor_of({F16, {2, 4096}}, std::vector(2 * 4096UL, 1.0));
  const Posed posed{MatMul{true}, {{F16, {2, 2}}}, with_steps("opencl_mobile"), Precision::F16};
  choose("streamed gemm 4x8, half sums", posed, posed.op.signature({ones, ones}));
  EXPECT_EQ(select(posed, {ones, ones}).kernel, "streamed gemm 4x8, half sums");
  EXPECT_EQ(to_reals(run(posed, {ones, ones})[0]), std::vector(4, 4096.0));
}

TEST_P(Steps, HalvesNeedThePrecisionHint) {
  const Tensor x = random.tensor({F16, {4, 4}});
  const Posed posed{MatMul{}, {x.info}, with_steps("opencl_mobile")};
  EXPECT_EQ(select(posed, {x, x}).kernel, "streamed gemm 4x8");
}

TEST_P(Steps, AFailedTrialLeavesThePlainStep) {
  const Pose boaster = pose_with("opencl_mobile", [](opencl::DeviceInfo& info) {
    info.has_byte_dot = true;
    info.extensions = info.extensions.find("cl_arm") == std::string::npos
                          ? "cl_arm_integer_dot_product_int8"
                          : "cl_nv_device_attribute_query";
  });
  expects_to_pass = false;
  check_windows(boaster, "byte dot", 4);

  Graph graph;
  const Tensor x = codes(U8, {3, 8});
  const QuantizedMatMul op{true, {result()}};
  graph.output(
      "y", add_operator(op, {graph.input_like("x", x.info), weights(I8, {5, 8}, 0)}).named("fc"));
  const Session session{
      compile(graph, GraphContext{{.target = TargetHint::OPENCL, .opencl_device = boaster}})};
  EXPECT_EQ(session.plan().step_of("fc").kernel, "streamed gemm 4x8");
}

WEFT_ON_TARGETS(Steps, testing::Values("opencl"));

}  // namespace
}  // namespace weft::test
