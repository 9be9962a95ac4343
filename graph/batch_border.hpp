#pragma once

#include <weft/node.hpp>

#include "graph/passes/brought_pass.hpp"
#include "graph/passes/spread_batches.hpp"

namespace weft {

// Where a batch enters or leaves the nodes of `for_each_item`, which see the shapes of one item. It
// never runs: `spread_batches` takes it out.
struct BatchBorder final : INode, Brings<spread_batches> {
  std::int64_t items;
  bool enters;

  BatchBorder(std::int64_t items, bool enters) : items(items), enters(enters) {}

  Description describe() const override { return {"batch"}; }
  std::unique_ptr<INode> clone() const override { return std::make_unique<BatchBorder>(*this); }
  std::vector<TensorInfo> infer_outputs(Operands inputs) const override {
    Shape shape = inputs[0].rank() == 0 ? Shape{1} : inputs[0].shape;
    shape[0] = enters ? 1 : shape[0] * items;
    return {{inputs[0].type, shape, inputs[0].quantization}};
  }
  Selection select_kernel(const GraphContext& /*context*/, const GraphHints& /*hints*/,
                          Signature /*signature*/) const override {
    return {.refusal = "the border of a batch does not run"};
  }
};

}  // namespace weft
