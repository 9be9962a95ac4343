// A batch of items [1, S...] is held as [N, S...], and one of any other shape [S...] as [N, S...].
#include "graph/passes/spread_batches.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <weft/operators/concat.hpp>
#include <weft/operators/repeat.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/slice.hpp>

#include "compute/budget.hpp"
#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "compute/shape_rules.hpp"
#include "graph/batch_border.hpp"
#include "graph/builtin_node.hpp"
#include "graph/passes/item_rules.hpp"

namespace weft {
namespace {

using Ids = std::vector<ValueId>;

bool has_batch_axis(const Shape& item) { return !item.empty() && item[0] == 1; }

// `first`, and then `rest`, with ones between them up to `rank` axes.
Shape prefixed(std::int64_t first, const Shape& rest, int rank = 0) {
  Shape shape{first};
  while (shape.rank() + rest.rank() < rank) shape.push_back(1);
  return joined(shape, rest);
}

Shape held_shape(const Shape& item, std::int64_t items) {
  return prefixed(items, has_batch_axis(item) ? item.slice(1, item.rank()) : item);
}

// An item's axis, once the items have one in front of it.
std::int64_t behind_items(std::int64_t axis) { return axis < 0 ? axis : axis + 1; }

class Spreader {
 public:
  explicit Spreader(Network& network) : network_(network) {}

  void add(NodeRecord record) {
    record_ = &record;
    items_ = 1;
    for (ValueId& id : record.inputs) {
      id = successor_of(id);
      if (!is_item(id)) continue;
      require(items_ == 1 || items_ == batches_[id].items, "it reads batches of {} and of {} items",
              items_, batches_[id].items);
      items_ = batches_[id].items;
    }
    if (const auto* border = dynamic_cast<const BatchBorder*>(record.node.get())) {
      return cross(*border);
    }
    if (items_ == 1) return network_.nodes.push_back(std::move(record));
    const Ids results = spread();
    for (std::size_t i = 0; i < results.size(); ++i) {
      const ValueId id = record.outputs[i];
      batches_[id] = {reshaped(results[i], held_shape(shape_of(id), items_)), items_};
    }
  }

  ValueId successor_of(ValueId id) const { return joined_.contains(id) ? joined_.at(id) : id; }
  bool is_item(ValueId id) const { return batches_.contains(id); }

 private:
  struct Batch {
    ValueId value;
    std::int64_t items;
  };

  Shape shape_of(ValueId id) const { return network_.values[id].shape; }
  ValueId held(ValueId id) const { return is_item(id) ? batches_.at(id).value : id; }

  Ids emit(std::shared_ptr<const INode> node, Ids inputs) {
    spend_nodes(1);
    spend_memory(record_->names.front().size());
    NodeRecord record = *record_;
    if (node != record.node) record.operators = {node->describe().type};
    record.node = std::move(node);
    record.inputs = std::move(inputs);
    record.outputs.clear();
    record.guid = network_.next_built_guid();
    for (const TensorInfo& info : record.node->infer_outputs(network_.operands_of(record))) {
      require_within_limit(info);
      record.outputs.push_back(network_.add_value(info.row_major()));
    }
    return network_.nodes.emplace_back(std::move(record)).outputs;
  }

  template <class Op>
  ValueId apply(const Op& op, Ids inputs) {
    return emit(make_node(op), std::move(inputs)).front();
  }

  ValueId reshaped(ValueId id, const Shape& shape) {
    return shape_of(id) == shape ? id : apply(Reshape{shape}, {id});
  }

  // The value for all items, along one more axis. One that they share is repeated.
  ValueId stacked(ValueId id) {
    const Shape shape = prefixed(items_, shape_of(id));
    return is_item(id) ? reshaped(held(id), shape) : apply(Expand{shape}, {id});
  }

  bool can_stack_inputs() const {
    return std::ranges::all_of(record_->inputs, [&](ValueId id) {
      const Operand& value = network_.values[id];
      return value.rank() < kMaxRank && value.quantization.channels() <= 1;
    });
  }

  void cross(const BatchBorder& border) {
    const ValueId from = record_->inputs[0];
    const ValueId to = record_->outputs[0];
    require(items_ == 1 || (!border.enters && items_ == border.items),
            "a batch of {} items lies inside one of {}", border.items, items_);
    if (border.enters) {
      batches_[to] = {from, border.items};
      return;
    }
    const ValueId all =
        is_item(from) ? held(from) : apply(Expand{prefixed(border.items, shape_of(from))}, {from});
    joined_[to] = reshaped(all, shape_of(to));
  }

  // The node's results for all items, in any shape that has the items outermost.
  Ids spread() {
    const INode& node = *record_->node;
    Ids inputs = record_->inputs;
    std::vector<bool> batched;
    for (ValueId& id : inputs) {
      batched.push_back(is_item(id));
      id = held(id);
    }
    if (descriptor_of<Reshape>(node) || descriptor_of<Flatten>(node)) return inputs;
    if (record_->outputs.empty() ||
        (keeps_rows_apart(node, network_.operands_of(*record_), batched) && gives_rows(inputs))) {
      return emit(record_->node, inputs);
    }
    if (const auto* transpose = descriptor_of<Transpose>(node)) return {transposed(*transpose)};
    if (can_stack_inputs()) {
      if (const auto* slice = descriptor_of<Slice>(node)) return {sliced(*slice)};
      if (const auto* concat = descriptor_of<Concat>(node)) return {concatenated(*concat)};
    }
    return broadcasts(node, batched) ? with_one_more_axis() : item_by_item();
  }

  // Whether the node, given a row for each item, gives a row for each.
  bool gives_rows(const Ids& inputs) const {
    std::vector<Operand> operands;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const ValueId id = record_->inputs[i];
      if (is_item(id) && !has_batch_axis(shape_of(id))) return false;
      operands.push_back(network_.values[inputs[i]]);
    }
    try {
      return std::ranges::equal(record_->node->infer_outputs(operands), record_->outputs,
                                [&](const TensorInfo& all, ValueId one) {
                                  return has_batch_axis(shape_of(one)) &&
                                         all.shape == held_shape(shape_of(one), items_);
                                });
    } catch (const Error& error) {
      pass_on_fault(error);
      return false;
    }
  }

  ValueId transposed(const Transpose& transpose) {
    const Shape item = shape_of(record_->inputs[0]);
    Dims order{0};
    for (int axis = 0; axis < item.rank(); ++axis) {
      const std::int64_t from = transpose.order.empty() ? -1 - axis : transpose.order[axis];
      order.push_back(1 + (from < 0 ? from + item.rank() : from));
    }
    return apply(Transpose{order}, {stacked(record_->inputs[0])});
  }

  ValueId sliced(Slice slice) {
    const int count = std::max({slice.start.rank(), slice.stop.rank(), slice.step.rank()});
    while (slice.axes.rank() < count) slice.axes.push_back(slice.axes.rank());
    for (int i = 0; i < slice.axes.rank(); ++i) slice.axes[i] = behind_items(slice.axes[i]);
    return apply(slice, {stacked(record_->inputs[0])});
  }

  ValueId concatenated(const Concat& concat) {
    Ids inputs = record_->inputs;
    for (ValueId& id : inputs) id = stacked(id);
    return apply(Concat{behind_items(concat.axis)}, inputs);
  }

  Ids with_one_more_axis() {
    const int rank = shape_of(record_->outputs[0]).rank() + 1;
    Ids inputs = record_->inputs;
    for (ValueId& id : inputs) {
      if (is_item(id)) id = reshaped(held(id), prefixed(items_, shape_of(id), rank));
    }
    return emit(record_->node, inputs);
  }

  Ids item_by_item() {
    require_room_for_nodes(2 * items_);
    std::vector<Ids> parts(record_->outputs.size());
    for (std::int64_t item = 0; item < items_; ++item) {
      Ids inputs = record_->inputs;
      for (ValueId& id : inputs) {
        if (is_item(id)) id = reshaped(apply(Slice{{item}, {item + 1}}, {held(id)}), shape_of(id));
      }
      const Ids results = emit(record_->node, inputs);
      for (std::size_t i = 0; i < results.size(); ++i) {
        parts[i].push_back(reshaped(results[i], held_shape(shape_of(results[i]), 1)));
      }
    }
    Ids results;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      results.push_back(items_ > 0 ? apply(Concat{0}, parts[i]) : no_items(record_->outputs[i]));
    }
    return results;
  }

  ValueId no_items(ValueId item) {
    const Operand& one = network_.values[item];
    const TensorInfo none(one.type, held_shape(one.shape, 0), one.quantization);
    return network_.add_value({std::make_shared<const Constant>(Tensor(none))});
  }

  Network& network_;
  std::map<ValueId, Batch> batches_;  // By the value of one item.
  std::map<ValueId, ValueId>
      joined_;  // What stands for each result of a border that batches leave.
  const NodeRecord* record_ = nullptr;
  std::int64_t items_ = 1;  // Of the batches that `record_` reads.
};

}  // namespace

bool has_batch_borders(const Network& network) {
  return std::ranges::any_of(network.nodes, [](const NodeRecord& record) {
    const INode& node = *record.node;
    return typeid(node) == typeid(BatchBorder);
  });
}

void spread_batches(Network& network, LargeVector<NodeRecord>& waiting) {
  Spreader spreader(network);
  for (const NodeRecord& record : std::exchange(network.nodes, {})) {
    on_behalf_of(record, [&] { spreader.add(record); });
  }
  for (NodeRecord& record : waiting) {
    for (ValueId& id : record.inputs) {
      require(!spreader.is_item(id), "{}: its sizes depend on the data, so it takes no batch",
              record.label());
      id = spreader.successor_of(id);
    }
  }
  for (OutputRecord& output : network.outputs) {
    require(!spreader.is_item(output.value),
            "output \"{}\" is one item of a batch; expected a result of for_each_item",
            output.name);
    output.value = spreader.successor_of(output.value);
  }
}

}  // namespace weft
