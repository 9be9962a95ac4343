// The smallest cases of the OpenCL forms whose own tests are too large for Oclgrind.
#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/operators/normalize.hpp>
#include <weft/operators/overlap_add.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/pool.hpp>
#include <weft/operators/quantized.hpp>
#include <weft/operators/quantized_pool.hpp>
#include <weft/operators/quantized_softmax.hpp>
#include <weft/operators/reduce.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/softmax.hpp>
#include <weft/operators/top_k.hpp>

#include "tests/dense/posed.hpp"

namespace weft::test {
namespace {

using enum DataType;

class SmallForms : public KernelTest {
 protected:
  void check(const AnyOperator& op, const std::vector<Tensor>& inputs, const Offer& offer = {}) {
    expect_matches_reference(op, inputs, 1e-5, offer);
  }

  Tensor image(const Shape& shape) { return channels_last(random.floats(shape)); }

  const Epilogue residual_and_clamp_{true, Elementwise::of(ElementOp::CLAMP, -1, 2)};
  const Offer as_in_networks_{{1}, &TensorInfo::channels_last};
};

TEST_P(SmallForms, Transposes) {
  for (const DataType type : {U8, F32}) {
    for (const Shape& shape : {Shape{35, 36}, {3, 72}, {72, 3}}) {
      expect_matches_reference(Transpose{}, {random.bits({type, shape})}, kExact);
    }
  }
}

TEST_P(SmallForms, StagedTiles) {
  if (GetParam() != "opencl_mobile") GTEST_SKIP() << "its tiles are the smallest";
  const Tensor x = random.bits({U8, {83, 101}});
  EXPECT_EQ(select(Pad{{1, 2}}, {x}).kernel, "copy by staged tiles");
  expect_matches_reference(Pad{{1, 2}}, {x}, kExact);
}

TEST_P(SmallForms, Convolutions) {
  const Conv conv{{2, 1}, {1, 1}, {}, 1, residual_and_clamp_};
  for (const std::int64_t channels : {3, 4}) {
    check(conv,
          {image({1, channels, 3, 3}), random.floats({10, channels, 3, 3}), random.floats({10}),
           image({1, 10, 2, 3})},
          as_in_networks_);
  }
}

TEST_P(SmallForms, SplitProductsOfAnyWeights) {
  const std::vector inputs{random.floats({3, 70}), random.floats({70, 5})};
  const Posed posed{MatMul{}, {{F32, {3, 5}}}, opencl_device(GetParam())};
  const std::string usual = select(posed, inputs).kernel;
  const std::string split = usual.substr(0, usual.find(',')) + ", 2 splits";
  choose(split, posed, posed.op.signature(inputs));
  EXPECT_EQ(select(posed, inputs).kernel, split);
  check(posed, inputs);
}

TEST_P(SmallForms, DepthwiseConvolutions) {
  for (const std::int64_t channels : {4, 7}) {
    check(Conv{{}, {1, 1}, {}, channels, residual_and_clamp_},
          {image({1, channels, 3, 5}), random.floats({channels, 1, 3, 3}),
           random.floats({channels}), image({1, channels, 3, 5})},
          as_in_networks_);
  }
}

TEST_P(SmallForms, SmallGroups) {
  check(Conv{{}, {1, 1}, {}, 2}, {image({1, 4, 2, 3}), random.floats({4, 2, 2, 2})},
        as_in_networks_);
}

TEST_P(SmallForms, PoolsAndPatches) {
  for (const PoolKind kind : {PoolKind::MAX, PoolKind::AVERAGE}) {
    check(Pool{kind, {{3, 3}, {2, 2}, {1, 1}}}, {image({1, 4, 4, 5})},
          {{}, &TensorInfo::channels_last});
  }
  check(Pool{PoolKind::MAX, {{2, 2}, {}, {1, 1}}}, {channels_last(random.bits({I8, {1, 4, 2, 3}}))},
        {{}, &TensorInfo::channels_last});
  check(OverlapAdd{{3, 2}, {2, 1}, {1, 0}}, {random.floats({1, 6, 2, 3, 3}), random.floats({2})});
}

TEST_P(SmallForms, Reductions) {
  check(Reduce{Reduction::SUM, {1}}, {random.floats({3, 301})});
  check(Reduce{Reduction::SUM, {0}}, {random.floats({67, 9})});
  check(Reduce{Reduction::SUM, {0}}, {random.floats({GetParam() == "opencl" ? 4101 : 33'001})});
}

TEST_P(SmallForms, SlicesThatTeamsShare) {
  check(Softmax{}, {random.floats({2, 131})});
  check(Normalize{}, {random.floats({2, 131})});
  check(Normalize{}, {random.floats({1, 4101})});
}

TEST_P(SmallForms, Codes) {
  const Tensor x = channels_last(random.bits({U8, {1, 5, 3, 7}, {0.1F, 9}}));
  const Codes result{U8, {0.2F, 3}};
  check(QuantizedArithmetic{ElementOp::ADD, result}, {x, x});
  check(Lookup{std::vector<std::uint8_t>(256, 7)}, {x});
  check(QuantizedAveragePool{{{2, 3}, {1, 2}, {1, 1}}, result}, {x});
  check(QuantizedSoftmax{-1, {U8, {1.0F / 256, 0}}}, {random.bits({U8, {2, 131}, {0.1F, 9}})});
}

TEST_P(SmallForms, Rankings) { check(TopK{.k = 70}, {random.floats({1, 301})}); }

WEFT_ON_TARGETS(SmallForms, testing::Values("opencl", "opencl_posing", "opencl_mobile"));

}  // namespace
}  // namespace weft::test
