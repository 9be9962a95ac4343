#include "kernels_neon/elementwise/stages.hpp"

#include <algorithm>
#include <numeric>

#include "compute/elementwise/evaluate.hpp"
#include "compute/shape_rules.hpp"

namespace weft::cpu {
namespace {

// A stage is worth its own pass if it is this many times smaller than an output of this size.
constexpr std::int64_t kLeastShrinkage = 4;
constexpr std::int64_t kLeastOutput = 1024;

std::vector<int> operands_of(const Elementwise::Step& step) {
  std::vector<int> operands{step.x, step.y};
  operands.resize(arity(step.op));
  return operands;
}

// The shape of each value, with the output's rank; no axes for one that depends on no input.
std::vector<Shape> shapes_of(const Elementwise& chain, const Signature& signature) {
  const Shape ones = Dims::filled(signature.outputs[0].rank(), 1);
  std::vector<Shape> shapes;
  shapes.reserve(chain.inputs + chain.steps.size());
  for (const Operand& input : signature.inputs)
    shapes.push_back(broadcast_shapes(ones, input.shape));
  for (const Elementwise::Step& step : chain.steps) {
    Shape shape;
    for (const int operand : operands_of(step)) shape = broadcast_shapes(shape, shapes[operand]);
    shapes.push_back(shape);
  }
  return shapes;
}

// The small results that a large step reads.
std::vector<int> values_to_hoist(const Elementwise& chain, const std::vector<Shape>& shapes,
                                 std::int64_t output_count) {
  const auto is_small = [&](std::size_t value) {
    return shapes[value].product() * kLeastShrinkage <= output_count;
  };
  std::vector<int> hoisted;
  for (std::size_t index = 0; index < chain.steps.size(); ++index) {
    if (is_small(chain.inputs + index)) continue;
    for (const int value : operands_of(chain.steps[index])) {
      if (value >= chain.inputs && is_small(value) && !shapes[value].empty() &&
          std::ranges::count(hoisted, value) == 0 &&
          chain.inputs + std::ssize(hoisted) < kMaxChainInputs) {
        hoisted.push_back(value);
      }
    }
  }
  return hoisted;
}

// What it takes to compute value `wanted` from the values in `known`, as a stage whose sources are
// positions in `known`.
Stage stage_for(const Elementwise& chain, int wanted, const std::vector<int>& known,
                const TensorInfo& result) {
  std::vector<bool> needed(chain.inputs + chain.steps.size());
  needed[wanted] = true;
  const auto is_computed = [&](int value) {
    return needed[value] && std::ranges::count(known, value) == 0;
  };
  for (int value = wanted; value >= chain.inputs; --value) {
    if (!is_computed(value)) continue;
    for (const int operand : operands_of(chain.steps[value - chain.inputs])) needed[operand] = true;
  }

  Stage stage{{0}, {}, result};
  std::vector<int> renamed(needed.size());
  for (int source = 0; source < std::ssize(known); ++source) {
    if (!needed[known[source]]) continue;
    renamed[known[source]] = stage.chain.inputs++;
    stage.sources.push_back(source);
  }
  for (int value = chain.inputs; value <= wanted; ++value) {
    if (!is_computed(value)) continue;
    Elementwise::Step step = chain.steps[value - chain.inputs];
    if (arity(step.op) > 0) step.x = renamed[step.x];
    if (arity(step.op) > 1) step.y = renamed[step.y];
    renamed[value] = stage.chain.inputs + static_cast<int>(stage.chain.steps.size());
    stage.chain.steps.push_back(step);
  }
  return stage;
}

}  // namespace

std::vector<Stage> split_into_stages(const Elementwise& chain, const Signature& signature) {
  const TensorInfo& output = signature.outputs[0];
  const std::vector<Shape> shapes = shapes_of(chain, signature);
  const int last = static_cast<int>(shapes.size()) - 1;
  std::vector<int> known(chain.inputs);
  std::iota(known.begin(), known.end(), 0);
  if (output.count() < kLeastOutput || shapes[last].empty()) return {{chain, known, output}};

  std::vector<Stage> stages;
  for (const int value : values_to_hoist(chain, shapes, output.count())) {
    const TensorInfo result(DataType::F32, shapes[value]);
    stages.push_back(stage_for(chain, value, known, result.in_order(output.axis_order())));
    known.push_back(value);
  }
  stages.push_back(stage_for(chain, last, known, output));
  return stages;
}

}  // namespace weft::cpu
