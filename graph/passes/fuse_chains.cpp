#include <algorithm>

#include <weft/operators/elementwise.hpp>

#include "graph/builtin_node.hpp"
#include "graph/passes/contract_gelu.hpp"
#include "graph/passes/fuse.hpp"

namespace weft {
namespace {

// A chain's intermediate blocks must fit the first-level cache.
constexpr std::size_t kMaxSteps = 32;
constexpr std::size_t kMaxInputs = 6;

// Appends the steps of `part`, whose inputs have these `numbers` in `chain`. Returns its result's.
int append(Elementwise& chain, const Elementwise& part, std::vector<int> numbers) {
  for (Elementwise::Step step : part.steps) {
    step.x = arity(step.op) > 0 ? numbers[step.x] : 0;
    step.y = arity(step.op) > 1 ? numbers[step.y] : 0;
    numbers.push_back(chain.inputs + static_cast<int>(chain.steps.size()));
    chain.steps.push_back(step);
  }
  return numbers.back();
}

// Exporters spell SiLU as x sigmoid(x), which would take two passes.
void contract_silu(Elementwise& chain) {
  if (chain.steps.size() < 2) return;
  const Elementwise::Step product = chain.steps.back();
  Elementwise::Step& gate = chain.steps.end()[-2];
  const int gate_number = chain.inputs + static_cast<int>(chain.steps.size()) - 2;
  if (gate.op == ElementOp::SIGMOID && product.op == ElementOp::MUL &&
      std::min(product.x, product.y) == gate.x && std::max(product.x, product.y) == gate_number) {
    gate.op = ElementOp::SILU;
    chain.steps.pop_back();
  }
}

bool fuse_pair(const Network& network, const GraphContext& context, NodeRecord& earlier,
               NodeRecord& later) {
  const Elementwise* first = descriptor_of<Elementwise>(*earlier.node);
  const Elementwise& second = *descriptor_of<Elementwise>(*later.node);
  if (first == nullptr || second.steps.empty() || !may_fuse(network, earlier, later) ||
      first->steps.size() + second.steps.size() > kMaxSteps) {
    return false;
  }
  const FusedInputs inputs(earlier, later);
  if (inputs.values.size() > kMaxInputs) return false;

  Elementwise chain{static_cast<int>(inputs.values.size())};
  const int between = append(chain, *first, inputs.numbers_of(earlier));
  append(chain, second, inputs.numbers_of(later, between));
  contract_silu(chain);
  contract_gelu(chain);
  return try_fuse(network, context, earlier, later, with_descriptor(*later.node, chain),
                  inputs.values);
}

}  // namespace

void fuse_chains(Network& network, const GraphContext& context) {
  fuse_with_producers(network, context, is_any_of<Elementwise>, fuse_pair);
}

}  // namespace weft
