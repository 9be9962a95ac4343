// Several nodes in one OpenCL launch, on matrix units or their twin. All cases but those of a max
// pool and an inverted block are small enough for Oclgrind.
#include <cmath>

#include "tests/dense/posed.hpp"
#include "tests/graph/graph_test.hpp"
#include "tests/quantized/quantized_test.hpp"

namespace weft::test {
namespace {

// Oclgrind reuses a freed buffer's address, with its record of which bytes were initialised. It
// then takes the rest of a larger buffer for uninitialised, whatever is written there.
void retire_freed_addresses(const opencl::Device& device) {
  static auto& holders = *new std::vector<opencl::Memory>;
  for (int i = 0; i < 32; ++i) holders.push_back(device.allocate(1));
}

class LaunchFusion : public testing::Test {
 protected:
  Value start(const Shape& shape, Precision precision) {
    graph_.hints().precision = precision;
    tolerance_ = precision == Precision::F32 ? 3e-6 : precision == Precision::F16 ? 3e-3 : 3e-2;
    x_ = random_.floats(shape);
    return graph_.input_like("x", x_.info);
  }

  // The result must then be exact.
  Value start_codes(const Shape& shape, DataType type) {
    parts_.only_type = type;
    graph_.hints().precision = Precision::F32;
    x_ = random_.bits(parts_.any_codes(shape).channels_last());
    return dequantize(graph_.input_like("x", x_.info));
  }

  Value convolve_codes(const Value& x, std::int64_t filters, std::int64_t size,
                       std::int64_t stride = 1, std::int64_t groups = 1) {
    return parts_.rounded(parts_.conv(x, filters, size, stride, groups));
  }

  // As a ReLU leaves them: the zero point is the least code.
  Value rectified_codes(const Value& x) {
    const DataType type = parts_.any_type();
    return dequantize(quantize(relu(x), type, {0.004F, type == DataType::U8 ? 0 : -128}));
  }

  Value convolve(const Value& x, std::int64_t filters, std::int64_t size,
                 const Conv& options = {}) {
    const std::int64_t channels = x.shape()[1] / options.groups;
    const double reach = 2 / std::sqrt(static_cast<double>(channels * size * size));
    const Tensor weights =
        random_.tensor({DataType::F32, {filters, channels, size, size}}, -reach, reach);
    return conv2d(x, weights, random_.floats({filters}), options);
  }

  Value excite(const Value& x) {
    const Value hidden = relu(convolve(global_average_pool(x), 5, 1));
    return x * sigmoid(convolve(hidden, x.shape()[1], 1));
  }

  // The steps of these operators must have kernels whose names end like this.
  void check(const Value& y, const std::map<std::string, std::string>& kernels) {
    graph_.output("y", y);
    const GraphContext context{
        // Oclgrind fails on a second thread.
        {.target = TargetHint::OPENCL, .threads = 1, .opencl_device = device_}};
    const Model model = compile(graph_, context);
    retire_freed_addresses(*context.opencl_device());
    Session session{model};
    const Tensor expected = result_on(TargetHint::REFERENCE, graph_, x_);
    // Oclgrind would size that record of the arena by the first upload to it.
    const opencl::Memory x = context.opencl_device()->allocate(x_.info.bytes(), x_.data);
    session.run({{"x", x.buffer(), x_.info}});
    EXPECT_LE(relative_error(session.output("y"), expected), tolerance_);
    for (const auto& [operators, kernel] : kernels) {
      const auto is_it = [&, &operators = operators, &kernel = kernel](const PlanStep& step) {
        return step.operators == operators && step.kernel.find(kernel) != std::string::npos;
      };
      EXPECT_TRUE(std::ranges::any_of(session.plan().steps, is_it)) << session.plan();
    }
  }

  Tensor x_;
  Parts parts_;
  std::shared_ptr<const opencl::Device> device_ = opencl_device("opencl_mma");

 private:
  Graph graph_;
  Random random_;
  double tolerance_ = 0;
};

TEST_F(LaunchFusion, AMaxPoolSlidesOverPatchesAndMeetsAnInfinity) {
  const Value x = start({1, 3, 19, 15}, Precision::F32);
  x_.elements<float>()[40] = INFINITY;
  const Value features = clamp(convolve(x, 6, 3, {.padding = {1, 1}}), -1, 2);
  const Value pooled = max_pool(features, {{3, 3}, {2, 2}, {1, 0}, {}, true});
  check(flatten(concat({pooled, Random().floats(pooled.shape())}, 1)),
        {{"conv + clamp + max_pool", "> max pool"}, {"concat", "in place"}});
}

TEST_F(LaunchFusion, AMaxPoolHalvesStripsOfOddSizes) {
  if (!runs_warpgroups(*device_)) GTEST_SKIP() << "this GPU has no wgmma";
  device_ = pose_with("opencl_mma", [](opencl::DeviceInfo& info) {
    info.has_warpgroups = true;
    info.compute_units = 1;
  });
  const Value x = start({2, 32, 7, 15}, Precision::F32);
  x_.elements<float>()[40] = -INFINITY;
  check(max_pool(relu(convolve(x, 60, 3, {.padding = {1, 1}})), {{2, 2}, {2, 2}}),
        {{"conv + relu + max_pool", "strip split mma gemm"}});
}

TEST_F(LaunchFusion, AnInvertedBlockIsTwoLaunchesBeforeItsProjection) {
  const Value x = start({2, 6, 17, 16}, Precision::F16);
  const Value expanded = hard_swish(convolve(x, 8, 1));
  const Value filtered = relu(convolve(expanded, 8, 5, {{}, {2, 1, 2, 3}, {}, 8}));
  check(excite(filtered), {{"conv + hard_swish + conv + relu", "> depthwise > mean"},
                           {"reduce_mean + conv + relu + conv + sigmoid + mul", "excite"}});
}

TEST_F(LaunchFusion, AnInvertedBlockIsOneLaunchAndMeetsAnInfinity) {
  const Value x = start({2, 40, 6, 5}, Precision::F16);
  x_.elements<float>()[7] = INFINITY;
  const Value expanded = clamp(convolve(x, 203, 1), 0, 6);
  const Value filtered = hard_swish(convolve(expanded, 203, 3, {{}, {1, 1}, {}, 203}));
  check(clamp(convolve(filtered, 40, 1) + x, -9, 9),
        {{"conv + clamp + conv + hard_swish + conv + add + clamp", "> depthwise > gemm"}});
}

TEST_F(LaunchFusion, AnInvertedBlockMayStartWithAnImageAndHaveAStride) {
  const Value expanded = relu(convolve(start({1, 3, 27, 21}, Precision::BF16), 20, 3));
  check(convolve(convolve(expanded, 20, 5, {{2, 2}, {2, 1, 2, 3}, {}, 20}), 7, 1),
        {{"conv + relu + conv + conv", "> depthwise > gemm"}});
}

TEST_F(LaunchFusion, ASmallBlockIsShuffled) {
  const Value x = convolve(start({1, 8, 3, 3}, Precision::F16), 20, 1);
  const std::vector halves{slice(x, {{0}, {10}, {1}, {1}}), slice(x, {{10}, {20}, {1}, {1}})};
  const Value filtered = convolve(convolve(halves[1], 10, 1), 10, 3, {{}, {1, 1}, {}, 10});
  check(
      channel_shuffle(concat({halves[0], relu(convolve(filtered, 10, 1))}, 1), 2),
      {{"conv + conv + conv + relu + concat + reshape + transpose + reshape", "> gemm > shuffle"}});
}

TEST_F(LaunchFusion, ASmallInvertedBlockHasAStride) {
  const Value expanded = relu(convolve(start({1, 8, 3, 5}, Precision::F16), 8, 1));
  check(excite(convolve(expanded, 8, 3, {{2, 2}, {1, 1}, {}, 8})),
        {{"conv + relu + conv", "> depthwise > mean"},
         {"reduce_mean + conv + relu + conv + sigmoid + mul", "excite"}});
}

TEST_F(LaunchFusion, AConvolutionInGroupsGivesItsMeans) {
  const Value x = start({2, 32, 3, 2}, Precision::F16);
  const Value grouped = relu(convolve(x, 36, 1, {.groups = 2}));
  check(grouped * global_average_pool(grouped), {{"conv + relu + reduce_mean", "> mean"}});
}

TEST_F(LaunchFusion, TheMeanOfOnePatchNeedsNoStepOfItsOwn) {
  const Value x = start({2, 8, 3, 5}, Precision::F16);
  check(reduce_mean(relu(convolve(x, 35, 1)), {2, 3}), {{"conv + relu + reduce_mean", "> mean"}});
}

TEST_F(LaunchFusion, SiblingsWriteIntoTheirConcatenation) {
  const Value x = start({1, 24, 3, 4}, Precision::F16);
  const Value first = relu(convolve(x, 8, 1));
  const Value second = convolve(x, 35, 3, {.padding = {1, 1}});
  const Value third = convolve(max_pool(x, {{3, 3}, {}, {1, 1}}), 5, 1);
  check(concat({first, second, third}, 1), {{"conv + relu + conv + conv", "3 x mma"}});
}

TEST_F(LaunchFusion, AShuffleIsStoredByItsConvolution) {
  const Value x = convolve(start({2, 8, 3, 3}, Precision::F16), 20, 1);
  const std::vector halves{slice(x, {{0}, {10}, {1}, {1}}), slice(x, {{10}, {20}, {1}, {1}})};
  const Value branch = relu(convolve(halves[1], 10, 1));
  check(channel_shuffle(concat({halves[0], branch}, 1), 2),
        {{"conv + relu + concat + reshape + transpose + reshape", "> shuffle"}});
}

TEST_F(LaunchFusion, AMaxPoolOfCodesSlidesOverPatches) {
  const Value features = convolve_codes(start_codes({2, 3, 21, 19}, DataType::I8), 37, 3);
  check(convolve_codes(max_pool(features, {{3, 3}, {2, 2}, {1, 1}}), 4, 1),
        {{"conv + max_pool", "> max pool"}});
}

TEST_F(LaunchFusion, CodesAreLookedUpBeforeAndAfterTheirWindow) {
  const auto swished = [&](const Value& x) { return parts_.rounded(hard_swish(x)); };
  const Value expanded = swished(convolve_codes(start_codes({1, 8, 3, 6}, DataType::U8), 10, 1));
  check(swished(convolve_codes(expanded, 10, 5, 1, 10)),
        {{"conv + lookup + hard_swish + conv + lookup + hard_swish", "> depthwise"}});
}

TEST_F(LaunchFusion, AWindowOfCodesFollowsGroupsOfOddWidth) {
  const Value grouped = convolve_codes(start_codes({1, 6, 3, 6}, DataType::I8), 42, 1, 1, 2);
  check(convolve_codes(grouped, 42, 5, 1, 42), {{"conv + conv", "> depthwise"}});
}

TEST_F(LaunchFusion, AnInvertedBlockOfCodesHasAResidual) {
  const Value x = start_codes({2, 40, 9, 5}, DataType::U8);
  const Value filtered = convolve_codes(convolve_codes(x, 203, 1), 203, 3, 1, 203);
  check(parts_.rounded(convolve_codes(filtered, 40, 1) + x),
        {{"conv + conv + conv + add", "> depthwise > gemm"}});
}

TEST_F(LaunchFusion, AnInvertedBlockOfSignedCodesHasAStride) {
  const Value expanded =
      rectified_codes(parts_.conv(start_codes({1, 16, 27, 21}, DataType::I8), 44, 1));
  check(convolve_codes(rectified_codes(parts_.conv(expanded, 44, 5, 2, 44)), 7, 1),
        {{"conv + relu + conv + relu + conv", "> depthwise > gemm"}});
}

TEST_F(LaunchFusion, SiblingsOfCodesKeepTheirOwnScales) {
  const Value x = start_codes({1, 16, 3, 4}, DataType::U8);
  const std::vector branches{convolve_codes(x, 16, 1), convolve_codes(x, 35, 3)};
  check(parts_.rounded(concat(branches, 1)), {{"conv + lookup + conv + lookup", "2 x mma"}});
}

}  // namespace
}  // namespace weft::test
