#include "graph/stow.hpp"

#include <gtest/gtest.h>

#include <weft/operators/copy.hpp>

namespace weft {
namespace {

const TensorInfo kBackwardCodes =
    TensorInfo(DataType::I8, {3, std::int64_t{1} << 20}, {0.5F, -3}).with_strides({-1, 128});

TEST(Stow, ANetworkComesBackWithoutTheValuesThatNothingNames) {
  Network network;
  network.add_value(TensorInfo{});
  const auto constant = std::make_shared<const Constant>(Tensor({1}, std::vector{1.0F}));
  const ValueId weights = network.add_value(constant);
  const ValueId inner = network.add_value(kBackwardCodes);
  network.outputs.push_back({"y", network.add_value(TensorInfo{DataType::BOOL, {0}})});
  const NodeRecord record{.node = make_node(Copy{}),
                          .inputs = {weights, weights},
                          .outputs = {inner, network.outputs[0].value},
                          .guid = -7,
                          .names = {std::string(300, '\xff'), ""},
                          .operators = {"copy"},
                          .hints = {.precision = Precision::BF16},
                          .own_target = TargetHint::DONT_CARE,
                          .note = "a note",
                          .layer_type = "a type"};
  network.nodes.push_back(record);

  stow(network);
  EXPECT_TRUE(network.nodes.empty());
  EXPECT_EQ(network.values.at(network.outputs[0].value).type, DataType::BOOL);

  const Network whole = unstowed(network);
  ASSERT_EQ(whole.values.size(), 3U);
  const NodeRecord& found = whole.nodes.at(0);
  const auto labels = [](const NodeRecord& of) {
    return std::tie(of.node, of.guid, of.names, of.operators, of.hints.precision, of.own_target,
                    of.note, of.layer_type);
  };
  EXPECT_TRUE(labels(found) == labels(record));
  EXPECT_EQ(whole.values[found.inputs.at(1)].constant, constant);
  EXPECT_TRUE(TensorInfo(whole.values[found.outputs.at(0)]) == kBackwardCodes);
  EXPECT_EQ(found.outputs.at(1), whole.outputs[0].value);
}

TEST(Stow, StepsComeBackFromAFractionOfTheirMemory) {
  const PlanStep step{PlanStep::Kind::VIEW,
                      {"a", "b"},
                      "slice",
                      TargetHint::OPENCL,
                      "view",
                      "why",
                      {kBackwardCodes},
                      {-1, 1000},
                      0.1,
                      SIZE_MAX};
  constexpr std::size_t kSteps = 5000;
  const auto stowage = stow_steps(LargeVector<PlanStep>(kSteps, step));
  EXPECT_LT(stowage->bytes.size(), kSteps * (sizeof(PlanStep) + sizeof(TensorInfo)) / 3);

  const std::vector<PlanStep> steps = unstowed_steps(*stowage);
  ASSERT_EQ(steps.size(), kSteps);
  const auto members = [](const PlanStep& of) {
    return std::tie(of.kind, of.nodes, of.operators, of.target, of.kernel, of.note, of.outputs,
                    of.sources, of.operations, of.scratch_bytes);
  };
  EXPECT_TRUE(members(steps.back()) == members(step));
}

}  // namespace
}  // namespace weft
