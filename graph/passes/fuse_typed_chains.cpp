#include "graph/passes/fuse_typed_chains.hpp"

#include <algorithm>
#include <numeric>

#include "graph/passes/fuse.hpp"
#include "graph/passes/merged_node.hpp"
#include "kernels_neon/elementwise/typed_chain.hpp"

namespace weft {
namespace {

using Links = std::vector<cpu::TypedChain::Link>;

// A pass always computes whole blocks, and smaller tensors stay in the first-level cache anyway.
constexpr std::int64_t kLeastElements = 4096;

struct Fusion {
  cpu::TypedChain chain;
  std::vector<TensorInfo> outputs;
  cpu::Device device;

  Selection select(Signature signature) const {
    return cpu::select_typed_chain(chain, std::move(signature), device);
  }
};

// None if the node cannot be a part of a chain. Float chains broadcast faster by themselves.
Links links_of(const Network& network, const NodeRecord& record) {
  if (record.hints.target != TargetHint::CPU || record.outputs.empty()) return {};
  if (const auto* fusion = descriptor_of<Fusion>(*record.node)) return fusion->chain.links;
  const TensorInfo& output = network.values[record.outputs[0]];
  if (output.count() < kLeastElements) return {};
  std::vector<int> operands(record.inputs.size());
  std::iota(operands.begin(), operands.end(), 0);
  if (const auto* typed = descriptor_of<TypedElementwise>(*record.node)) {
    return {{typed->op, output.type, operands}};
  }
  const auto* chain = descriptor_of<Elementwise>(*record.node);
  const bool broadcasts = std::ranges::any_of(record.inputs, [&](ValueId id) {
    return network.values[id].count() != 1 && network.values[id].shape != output.shape;
  });
  return chain != nullptr && !broadcasts ? Links{{*chain, output.type, operands}} : Links{};
}

// Appends `part`, whose inputs have these `numbers` in a chain of `inputs`. Returns its result's.
int append(Links& links, int inputs, const Links& part, std::vector<int> numbers) {
  for (cpu::TypedChain::Link link : part) {
    for (int& operand : link.operands) operand = numbers[operand];
    numbers.push_back(inputs + static_cast<int>(links.size()));
    links.push_back(std::move(link));
  }
  return numbers.back();
}

bool fuse_pair(const Network& network, const GraphContext& context, NodeRecord& earlier,
               NodeRecord& later) {
  const Links first = links_of(network, earlier);
  const Links second = links_of(network, later);
  if (first.empty() || second.empty()) return false;
  const TensorInfo& output = network.values[later.outputs[0]];
  const bool are_floats =
      is_any_of<Elementwise>(*earlier.node) && is_any_of<Elementwise>(*later.node);
  if (are_floats || network.values[earlier.outputs[0]].shape != output.shape) return false;

  const FusedInputs inputs(earlier, later);
  const int count = static_cast<int>(inputs.values.size());
  Fusion fusion{{}, {output}, context.cpu_device()};
  const int between = append(fusion.chain.links, count, first, inputs.numbers_of(earlier));
  append(fusion.chain.links, count, second, inputs.numbers_of(later, between));
  const double operations = earlier.node->operations(network.signature_of(earlier)) +
                            later.node->operations(network.signature_of(later));
  return try_fuse(network, context, earlier, later,
                  std::make_unique<MergedNode<Fusion>>(std::move(fusion), operations),
                  inputs.values);
}

}  // namespace

void fuse_typed_chains(Network& network, const GraphContext& context) {
  fuse_with_producers(network, context, is_any_of<TypedElementwise, Elementwise>, fuse_pair);
}

}  // namespace weft
