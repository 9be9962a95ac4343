#include "graph/plan/lower.hpp"

#include <deque>

#include <weft/operators/reshape.hpp>

#include "compute/huge_page_pool.hpp"
#include "compute/message.hpp"
#include "graph/builtin_node.hpp"
#include "graph/plan/joins.hpp"
#include "graph/plan/schedule_builder.hpp"
#include "graph/plan/weight_forecast.hpp"
#include "graph/select.hpp"

namespace weft {
namespace {

Space space_of(const Endpoint& endpoint) {
  return endpoint.on_device ? Space::DEVICE : Space::HOST;
}

TensorInfo compacted(const TensorInfo& info) { return info.in_order(info.axis_order()); }

// Whether `output` has the pixels of an image whose channels are innermost, and split over two
// axes.
bool regroups_channels_last(const TensorInfo& input, const TensorInfo& output) {
  return input.rank() == 5 && output.rank() == 4 && input.strides[-1] > 1 &&
         input.shape.slice(3, 5) == output.shape.slice(2, 4);
}

class Lowering {
 public:
  // Drops each node once it is lowered, so that the steps grow into its memory.
  Lowering(Network& network, const Request& request, const GraphContext& context,
           const std::function<void(std::size_t, std::size_t)>& progress)
      : network_(network),
        context_(context),
        builder_(context),
        joins_(network, context, builder_),
        values_(network.values.size()) {
    for (std::size_t i = 0; i < network.inputs.size(); ++i) {
      declare_input(network.inputs[i], request.inputs[i]);
    }
    for (std::size_t i = 0; i < network.outputs.size() && !network.rest; ++i) {
      declare_output(network.outputs[i], request.outputs[i]);
    }
    const std::vector<std::size_t> weights_left = forecast_weights(network);
    std::vector<int> uses_left = network.use_counts();
    for (const NodeRecord& record : network.nodes) look_through_reshape(record, uses_left);
    for (std::size_t i = 0; i < network.nodes.size(); ++i) {
      NodeRecord& record = network.nodes[i];
      context.cpu_device().weight_memory->expect(weights_left[i]);
      on_behalf_of(record, [&] {
        if (!lower_as_view(record) && !lower_as_join(record)) lower_as_function(record);
      });
      for (const ValueId id : record.inputs) {
        if (--uses_left[id] == 0) values_[id] = {};
      }
      const NodeRecord dropped = std::move(record);
      if (progress) progress(i + 1, network.nodes.size());
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) deliver(network.outputs[i], outputs_[i]);
    if (network.rest) hand_over(network.rest->inputs);
  }

  Schedule take() { return builder_.finish(); }

 private:
  struct ValueState {
    std::string name = "constant";
    std::vector<Placed> copies;      // The original first.
    const Placed* output = nullptr;  // The caller's memory, if the value is an output.
  };

  void declare_input(const InputRecord& input, const Endpoint& endpoint) {
    const Space space = space_of(endpoint);
    const TensorInfo info = network_.values[input.value].with_strides(endpoint.strides);
    Placed tensor = builder_.caller_tensor(info, space);
    tensor.row = builder_.add_row(
        {PlanStep::Kind::INPUT, {input.port.name}, "input", target_in(space), {}, {}, {info}});
    values_[input.value] = {input.port.name, {tensor}};
  }

  void declare_output(const OutputRecord& output, const Endpoint& endpoint) {
    TensorInfo info = network_.values[output.value].row_major();
    if (!endpoint.any_shape) {
      require(endpoint.shape == info.shape, "output \"{}\" is given shape {}; the result has {}",
              output.name, endpoint.shape, info.shape);
      info = info.with_strides(endpoint.strides);
    }
    outputs_.push_back(builder_.caller_tensor(info, space_of(endpoint)));
    values_[output.value].output = &outputs_.back();
    builder_.schedule().outputs.push_back(info);
  }

  // Lets the kernel before a final reshape write to the caller's memory, which saves a copy.
  void look_through_reshape(const NodeRecord& record, const std::vector<int>& uses) {
    const Placed* wanted = record.outputs.empty() ? nullptr : values_[record.outputs[0]].output;
    if (wanted == nullptr || !is_any_of<Reshape, Flatten>(*record.node) ||
        record.hints.target != target_in(wanted->at.space) || uses[record.inputs[0]] != 1 ||
        !wanted->info.same_layout(wanted->info.row_major())) {
      return;
    }
    values_[record.inputs[0]].output =
        &reshaped_.emplace_back(Placed{wanted->at, network_.values[record.inputs[0]].row_major()});
  }

  const Placed* find(ValueId id, Space space, const TensorInfo* layout = nullptr) const {
    for (const Placed& copy : values_[id].copies) {
      if (copy.at.space == space && (layout == nullptr || copy.info.same_layout(*layout)))
        return &copy;
    }
    return nullptr;
  }

  Placed remember(ValueId id, Placed copy) {
    return values_[id].copies.emplace_back(std::move(copy));
  }

  // Nothing may write to a block once it is mapped.
  bool can_share(const Placed& tensor) const {
    return builder_.can_share(tensor) && !joins_.is_in_unfinished(tensor);
  }

  // The layout in which the value is cheapest to have in `space`.
  TensorInfo natural_layout(ValueId id, Space space) const {
    if (const Placed* here = find(id, space)) return here->info;
    if (network_.values[id].constant) return compacted(network_.values[id]);
    const Placed& original = values_[id].copies.front();
    return can_share(original) ? original.info : compacted(original.info);
  }

  // The value in `space` with the strides of `layout`.
  Placed obtain(ValueId id, Space space, const TensorInfo& layout) {
    const ValueState& value = values_[id];
    if (const auto& constant = network_.values[id].constant;
        constant && !find(id, space, &layout)) {
      remember(id, builder_.constant(*constant, layout, space));
    }
    if (find(id, space) == nullptr) bring_across(id, space);
    if (find(id, space, &layout) == nullptr) {
      remember(id, builder_.copy(*find(id, space), builder_.temporary(layout, space), value.name));
    }
    const Placed& found = *find(id, space, &layout);
    return {found.at, layout, found.row};
  }

  void bring_across(ValueId id, Space space) {
    const Placed original = values_[id].copies.front();
    if (can_share(original)) {
      remember(id, builder_.share(original, values_[id].name));
      return;
    }
    const Placed dense = obtain(id, original.at.space, compacted(original.info));
    remember(id, builder_.transfer(dense, builder_.temporary(dense.info, space), values_[id].name));
  }

  // The reference runs even these, to stay independent of the views' arithmetic.
  bool lower_as_view(const NodeRecord& record) {
    if (record.inputs.empty() || record.hints.target == TargetHint::REFERENCE) return false;
    const Space space = space_of(record.hints.target);
    const TensorInfo layout = natural_layout(record.inputs[0], space);
    const std::optional<View> view = record.node->view(layout);
    if (!view) return false;

    Placed tensor = obtain(record.inputs[0], space, layout);
    PlanStep row = row_for(record, PlanStep::Kind::VIEW, {&tensor, 1});
    tensor.info = network_.values[record.outputs[0]].with_strides(view->strides);
    tensor.at.offset += view->offset * static_cast<std::int64_t>(size_of(tensor.info.type));
    row.kernel = "view";
    row.outputs = {tensor.info};
    tensor.row = builder_.add_row(std::move(row));
    define(record, 0, tensor);
    return true;
  }

  // Copies the value there, unless its kernel or an earlier concatenation has written it.
  Placed bring_into(ValueId id, const Placed& place) {
    for (const Placed& copy : values_[id].copies) {
      if (copy.at == place.at && copy.info.same_layout(place.info)) return copy;
    }
    const Placed part = obtain(id, place.at.space, natural_layout(id, place.at.space));
    return remember(id, builder_.copy(part, place, values_[id].name));
  }

  bool lower_as_join(const NodeRecord& record) {
    std::optional<Placed> whole = joins_.whole_of(record);
    if (!whole) return false;
    std::vector<Placed> parts;
    parts.reserve(record.inputs.size());
    for (const ValueId id : record.inputs) {
      parts.push_back(bring_into(id, joins_.part_of(record, parts.size())));
    }
    joins_.finish(record);
    PlanStep row = row_for(record, PlanStep::Kind::VIEW, parts);
    row.kernel = "in place";
    row.outputs = {whole->info};
    whole->row = builder_.add_row(std::move(row));
    define(record, 0, *whole);
    return true;
  }

  // Outputs are offered in the caller's layout, or else in the axis order of the largest input.
  Signature offer(const NodeRecord& record, Space space) const {
    Signature signature = network_.signature_of(record);
    for (std::size_t i = 0; i < record.inputs.size(); ++i) {
      signature.inputs[i].lay_out_as(natural_layout(record.inputs[i], space));
    }
    for (std::size_t i = 0; i < record.outputs.size(); ++i) {
      TensorInfo& output = signature.outputs[i];
      const Operand* model = nullptr;
      for (const Operand& input : signature.inputs) {
        if (input.constant || input.rank() != output.rank()) continue;
        if (model == nullptr || input.count() > model->count()) model = &input;
      }
      if (model != nullptr) {
        output = output.in_order(model->axis_order());
      } else if (!signature.inputs.empty() && regroups_channels_last(signature.inputs[0], output)) {
        output = output.channels_last();
      }
      const Placed* wanted = values_[record.outputs[i]].output;
      if (wanted && (wanted->at.space == space || wanted->info.is_dense())) output = wanted->info;
    }
    return signature;
  }

  void lower_as_function(const NodeRecord& record) {
    const Space space = space_of(record.hints.target);
    Selection selection = select_for(*record.node, context_, record.hints, offer(record, space));
    if (!selection) throw Error(selection.refusal);
    std::vector<std::optional<Placed>> parts(record.outputs.size());
    for (std::size_t i = 0; i < parts.size(); ++i)
      parts[i] = joins_.place_part(record, i, selection);

    std::vector<Placed> inputs(record.inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Operand& needed = selection.signature.inputs[i];
      if (!needed.packed) inputs[i] = obtain(record.inputs[i], space, needed);
    }
    std::vector<Placed> outputs;
    for (std::size_t i = 0; i < record.outputs.size(); ++i) {
      const TensorInfo& needed = selection.signature.outputs[i];
      const Placed* wanted = values_[record.outputs[i]].output;
      const bool in_place = wanted && wanted->at.space == space && wanted->info.same_layout(needed);
      if (!parts[i]) {
        parts[i] = in_place ? Placed{wanted->at, needed} : builder_.temporary(needed, space);
      }
      outputs.push_back(*parts[i]);
    }
    builder_.compute(record, selection, inputs, outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) define(record, i, outputs[i]);
  }

  void define(const NodeRecord& record, std::size_t slot, const Placed& tensor) {
    values_[record.outputs[slot]].name = record.names.back();
    remember(record.outputs[slot], tensor);
  }

  // Brings an output into the caller's memory, unless its kernel wrote it there.
  Placed write_to(ValueId id, const Placed& destination) {
    const Space space = destination.at.space;
    const ValueState& value = values_[id];
    if (const Placed* here = find(id, space); here && here->at.block == destination.at.block) {
      return *here;
    }
    if (find(id, space) == nullptr && !network_.values[id].constant &&
        destination.info.is_dense()) {
      const Placed source = obtain(id, value.copies.front().at.space, destination.info);
      return builder_.transfer(source, destination, value.name);
    }
    return builder_.copy(obtain(id, space, natural_layout(id, space)), destination, value.name);
  }

  void deliver(const OutputRecord& output, const Placed& destination) {
    const Placed written = write_to(output.value, destination);
    builder_.add_row({PlanStep::Kind::OUTPUT,
                      {output.name},
                      "output",
                      target_in(destination.at.space),
                      {},
                      {},
                      {destination.info},
                      {written.row}});
  }

  // The rest reads its inputs as they lie, but for shared memory, which is unmapped by then.
  // The values that it is planned for must lie row-major on the host.
  void hand_over(const std::vector<InputRecord>& inputs) {
    std::vector<Placed> tensors;
    tensors.reserve(inputs.size());
    for (const InputRecord& input : inputs) {
      const ValueId id = network_.outputs[tensors.size()].value;
      const TensorInfo info = input.port.info.row_major();
      const Placed* as_it_lies =
          input.shapes_the_plan ? find(id, Space::HOST, &info) : &values_[id].copies.front();
      tensors.push_back(as_it_lies ? builder_.unshared(*as_it_lies, input.port.name)
                                   : write_to(id, builder_.temporary(info, Space::HOST)));
    }
    builder_.split(network_.rest, tensors);
  }

  const Network& network_;
  const GraphContext& context_;
  ScheduleBuilder builder_;
  Joins joins_;
  LargeVector<ValueState> values_;
  std::deque<Placed> outputs_;
  std::deque<Placed> reshaped_;  // Outputs in the shapes that they have before a last reshape.
};

}  // namespace

Schedule lower(Network network, const Request& request, const GraphContext& context,
               const std::function<void(std::size_t, std::size_t)>& progress) {
  return Lowering(network, request, context, progress).take();
}

}  // namespace weft
