// product > views > chain becomes product > chain > views.
#include <algorithm>
#include <utility>

#include <weft/operators/matmul.hpp>
#include <weft/operators/reshape.hpp>

#include "compute/dense/epilogue.hpp"
#include "graph/builtin_node.hpp"
#include "graph/passes/fuse.hpp"
#include "graph/passes/tap.hpp"

namespace weft {
namespace {

Transpose inverse_of(const Transpose& transpose) {
  Transpose inverse = transpose;
  for (int axis = 0; axis < transpose.order.rank(); ++axis) {
    inverse.order[transpose.order[axis]] = axis;
  }
  return inverse;
}

// Rebuilds the list of nodes, since a residual may be computed after the views.
class Hoisting {
 public:
  explicit Hoisting(Network& network)
      : network_(network),
        uses_(network.use_counts()),
        producers_(network.values.size(), -1),
        is_output_(network.values.size()) {
    for (const OutputRecord& output : network.outputs) is_output_[output.value] = true;
    for (NodeRecord& record : std::exchange(network.nodes, {})) {
      if (!try_hoist(record)) emit(std::move(record));
    }
    network.erase_absorbed_nodes();
  }

 private:
  void emit(NodeRecord record) {
    uses_.resize(network_.values.size(), 1);
    producers_.resize(network_.values.size(), -1);
    for (const ValueId id : record.outputs)
      producers_[id] = static_cast<int>(network_.nodes.size());
    network_.nodes.push_back(std::move(record));
  }

  // A chain writes to the caller's memory, where a view would need a copy.
  bool try_hoist(const NodeRecord& record) {
    const Elementwise* chain = descriptor_of<Elementwise>(*record.node);
    if (chain == nullptr || is_output_[record.outputs[0]] || !as_epilogue(*chain)) return false;
    const Operand& result = network_.values[record.outputs[0]];
    const auto fits = [&](ValueId id) {
      const Operand& input = network_.values[id];
      return !input.constant && input.shape == result.shape && input.type == result.type;
    };
    if (!std::ranges::all_of(record.inputs, fits)) return false;
    for (std::size_t slot = 0; slot < record.inputs.size(); ++slot) {
      const std::vector<int> views = views_of_product(record.inputs[slot], record);
      if (views.empty()) continue;
      hoist(record, slot, views);
      return true;
    }
    return false;
  }

  // The nodes that lead from a product to the value, in order, if only `reader` needs them and they
  // copy nothing.
  std::vector<int> views_of_product(ValueId id, const NodeRecord& reader) const {
    std::vector<int> views;
    for (; producers_[id] >= 0 && uses_[id] == 1; id = network_.nodes[views.back()].inputs[0]) {
      const NodeRecord& record = network_.nodes[producers_[id]];
      if (record.hints.target != reader.hints.target) break;
      if (const MatMul* product = descriptor_of<MatMul>(*record.node)) {
        std::ranges::reverse(views);
        const bool fuses = !views.empty() && is_empty(product->epilogue) &&
                           record.hints.precision == reader.hints.precision &&
                           may_fuse(network_, network_.nodes[views.back()], reader);
        return fuses && copy_nothing(views, network_.values[id].row_major()) ? views
                                                                             : std::vector<int>{};
      }
      if (!is_any_of<Flatten, Reshape, Transpose>(*record.node)) break;
      views.push_back(producers_[id]);
    }
    return {};
  }

  bool copy_nothing(const std::vector<int>& views, TensorInfo layout) const {
    for (const int index : views) {
      const NodeRecord& record = network_.nodes[index];
      const std::optional<View> view = record.node->view(layout);
      if (!view) return false;
      layout = network_.values[record.outputs[0]].with_strides(view->strides);
    }
    return true;
  }

  // Emits the node with a new result like `model`.
  ValueId emit_like(ValueId model, NodeRecord record) {
    const ValueId result = network_.add_value(network_.values[model].row_major());
    record.outputs = {result};
    record.guid = kUntapped;
    emit(std::move(record));
    return result;
  }

  ValueId undo(NodeRecord view, ValueId id) {
    const ValueId before = std::exchange(view.inputs[0], id);
    const Transpose* transpose = descriptor_of<Transpose>(*view.node);
    view.node = transpose ? with_descriptor(*view.node, inverse_of(*transpose))
                          : make_node(Reshape{network_.values[before].shape});
    return emit_like(before, std::move(view));
  }

  void hoist(const NodeRecord& chain, std::size_t slot, const std::vector<int>& views) {
    NodeRecord early = chain;
    const ValueId product = early.inputs[slot] = network_.nodes[views.front()].inputs[0];
    if (early.inputs.size() == 2) {
      ValueId& residual = early.inputs[1 - slot];
      for (auto view = views.rbegin(); view != views.rend(); ++view) {
        residual = undo(network_.nodes[*view], residual);
      }
    }
    ValueId latest = emit_like(product, std::move(early));
    for (const int index : views) {
      NodeRecord view = std::exchange(network_.nodes[index], {});
      view.inputs = {std::exchange(latest, view.outputs[0])};
      view.guid = index == views.back() ? chain.guid : kUntapped;
      if (index == views.back()) view.outputs = chain.outputs;
      emit(std::move(view));
    }
  }

  Network& network_;
  std::vector<int> uses_;
  std::vector<int> producers_;
  std::vector<bool> is_output_;
};

}  // namespace

void hoist_epilogues(Network& network) { const Hoisting hoisting(network); }

}  // namespace weft
