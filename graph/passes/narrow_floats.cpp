#include "graph/passes/narrow_floats.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <weft/operators/blocks.hpp>
#include <weft/operators/concat.hpp>
#include <weft/operators/conv.hpp>
#include <weft/operators/matmul.hpp>
#include <weft/operators/normalize.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/pool.hpp>
#include <weft/operators/reduce.hpp>
#include <weft/operators/reshape.hpp>
#include <weft/operators/slice.hpp>
#include <weft/operators/softmax.hpp>
#include <weft/operators/typed.hpp>

#include "compute/dense/epilogue.hpp"
#include "compute/half.hpp"
#include "compute/relayout.hpp"
#include "graph/builtin_node.hpp"
#include "graph/select.hpp"

namespace weft {
namespace {

// Operators that are worth no cast, and as good in 16 bits as their input is. Others, such as sums
// and anything with coordinates, stay in float32.
bool follows_its_input(const INode& node) {
  using enum Reduction;
  if (const auto* reduce = descriptor_of<Reduce>(node)) {
    return reduce->kind == MEAN || reduce->kind == MIN || reduce->kind == MAX;
  }
  return is_any_of<Elementwise, Pool, Concat, Reshape, Flatten, Transpose, Slice, Crop, Pad,
                   DepthToSpace, SpaceToDepth>(node);
}

// The values that reach an output or a node in float32, with no product on the way that would round
// them anyway.
std::vector<bool> values_wanted_wide(const Network& network) {
  std::vector<bool> wanted(network.values.size());
  for (const OutputRecord& output : network.outputs) wanted[output.value] = true;
  for (const NodeRecord& record : std::views::reverse(network.nodes)) {
    const INode& node = *record.node;
    const bool is_wide =
        record.hints.precision == Precision::F32 || record.hints.target != TargetHint::OPENCL ||
        !(is_any_of<Conv, MatMul, Normalize, Softmax>(node) || follows_its_input(node));
    const bool passes_it_on =
        !is_any_of<Conv, MatMul>(node) &&
        std::ranges::any_of(record.outputs, [&](ValueId id) { return wanted[id]; });
    if (!is_wide && !passes_it_on) continue;
    for (const ValueId id : record.inputs) wanted[id] = true;
  }
  return wanted;
}

// A bias stays in float32: it is small, and its rounding would shift a whole channel one way. So
// does a norm's scale.
DataType input_type(const NodeRecord& record, std::size_t index, DataType type) {
  const auto takes_bias = [&](const auto* op) {
    return op != nullptr && index == 2 && has_bias(op->epilogue, record.inputs.size());
  };
  const INode& node = *record.node;
  const bool stays_wide = takes_bias(descriptor_of<Conv>(node)) ||
                          takes_bias(descriptor_of<MatMul>(node)) ||
                          (is_any_of<Normalize>(node) && index > 0);
  return stays_wide ? DataType::F32 : type;
}

Tensor narrowed(const Tensor& wide, const TensorInfo& info) {
  const Tensor dense = laid_out(wide, wide.info.row_major());
  const std::span<const float> values = dense.elements<const float>();
  Tensor result(info);
  if (info.type == DataType::F16) {
    std::ranges::transform(values, result.elements<Half>().begin(), to_half);
  } else {
    std::ranges::transform(values, result.elements<BFloat16>().begin(), to_bfloat16);
  }
  wide.release_pages();
  return result;
}

// Rebuilds the list of nodes. A float32 value keeps its id, and may gain twins of other types.
class Narrowing {
 public:
  Narrowing(Network& network, const GraphContext& context, ConstantPool& pool)
      : network_(network),
        context_(context),
        pool_(pool),
        values_(network.values.size()),
        wanted_wide_(values_wanted_wide(network)) {
    for (const InputRecord& input : network.inputs) values_[input.value].name = input.port.name;
    for (NodeRecord& record : std::exchange(network.nodes, {})) add(std::move(record));
    for (OutputRecord& output : network.outputs) output.value = obtain(output.value, DataType::F32);
  }

  std::vector<std::shared_ptr<const Constant>> take_constants() { return std::move(constants_); }

 private:
  struct ValueState {
    std::string name;
    std::map<DataType, ValueId> twins;
    std::optional<ValueId> computed_as;       // The twin that its node gives, until it is widened.
    std::optional<ValueId> replaced_by = {};  // For the result of a cast that was dropped.
  };

  bool is_wide(ValueId id) const { return network_.values[id].type == DataType::F32; }

  bool should_narrow(const NodeRecord& record, DataType type) const {
    if (record.hints.target != TargetHint::OPENCL || !is_wide(record.outputs.at(0))) return false;
    const auto has_twin = [&](ValueId id) {
      return !network_.values[id].constant && values_[id].twins.contains(type);
    };
    const bool follows =
        follows_its_input(*record.node) ||
        (is_any_of<Normalize, Softmax>(*record.node) && !wanted_wide_[record.outputs[0]]);
    if (!is_any_of<Conv, MatMul>(*record.node) &&
        !(follows && std::ranges::any_of(record.inputs, has_twin))) {
      return false;
    }
    Signature signature = network_.signature_of(record);
    for (std::size_t i = 0; i < signature.inputs.size(); ++i) {
      Operand& input = signature.inputs[i];
      if (input.type == DataType::F32) input = TensorInfo(input_type(record, i, type), input.shape);
    }
    signature.outputs[0].type = type;
    return static_cast<bool>(select_for(*record.node, context_, record.hints, signature));
  }

  // The CPU's products may round their factors, while their tensors stay float32.
  bool multiplies_narrowly(const NodeRecord& record) const {
    return record.hints.target == TargetHint::CPU && is_any_of<Conv, MatMul>(*record.node) &&
           select_for(*record.node, context_, record.hints, network_.signature_of(record))
                   .signature.precision != Precision::F32;
  }

  // A cast from or to the hinted type is dropped where a twin is its result. Values that cross a
  // split must keep their ids.
  bool absorb_cast(const NodeRecord& record, DataType type) {
    const auto* typed = descriptor_of<TypedElementwise>(*record.node);
    if (typed == nullptr || typed->op != TypedOp::CAST ||
        record.hints.target != TargetHint::OPENCL || network_.rest) {
      return false;
    }
    const ValueId from = resolved(record.inputs[0]);
    ValueState& result = values_[record.outputs[0]];
    if (network_.values[from].type == type && typed->type == DataType::F32) {
      result = {record.names.back(), {{type, from}}, from};
      return true;
    }
    if (!is_wide(from) || typed->type != type || !values_[from].twins.contains(type)) return false;
    result.replaced_by = values_[from].twins[type];
    return true;
  }

  ValueId resolved(ValueId id) const { return values_[id].replaced_by.value_or(id); }

  void add(NodeRecord record) {
    const Precision asked = record.hints.precision;
    DataType type = asked == Precision::F16 ? DataType::F16 : DataType::BF16;
    if (asked != Precision::F32 && absorb_cast(record, type)) return;
    if (asked == Precision::F32 || record.outputs.size() != 1 || !should_narrow(record, type)) {
      type = DataType::F32;
    }
    if (asked != Precision::F32 && type == DataType::F32 && !multiplies_narrowly(record)) {
      record.add_note("computes in f32");
    }
    for (std::size_t i = 0; i < record.inputs.size(); ++i) {
      record.inputs[i] = obtain(record.inputs[i], input_type(record, i, type));
    }
    for (ValueId& id : record.outputs) {
      ValueState& value = values_[id];
      value.name = record.names.back();
      if (type != DataType::F32) value.computed_as = id = add_twin(id, type);
    }
    network_.nodes.push_back(std::move(record));
  }

  ValueId add_twin(ValueId id, DataType type) {
    return values_[id].twins[type] =
               network_.add_value(TensorInfo(type, network_.values[id].shape));
  }

  // The value as `type`, if it is a float32 one.
  ValueId obtain(ValueId id, DataType type) {
    if (!is_wide(id)) return resolved(id);
    ValueState& value = values_[id];
    if (const auto twin = value.twins.find(type); twin != value.twins.end()) return twin->second;
    if (const auto narrow = std::exchange(value.computed_as, std::nullopt)) {
      add_cast(*narrow, id, value.name);
    }
    if (type == DataType::F32) return id;
    const ValueId twin = add_twin(id, type);
    if (const auto wide = network_.values[id].constant) {
      const TensorInfo info = network_.values[twin];
      const auto recipe = [wide, info] { return narrowed(wide->load(), info); };
      network_.values[twin].constant = constants_.emplace_back(
          pool_.share(wide.get(), std::make_shared<const Constant>(info, recipe)));
    } else {
      add_cast(id, twin, value.name);
    }
    return twin;
  }

  void add_cast(ValueId from, ValueId to, const std::string& name) {
    // A build without OpenCL narrows nothing, and need not link the casts.
    if constexpr (WEFT_HAS_OPENCL) {
      const TypedElementwise cast{TypedOp::CAST, network_.values[to].type};
      network_.nodes.push_back(
          {make_node(cast), {from}, {to}, 0, {name}, {"cast"}, {TargetHint::OPENCL}});
    }
  }

  Network& network_;
  const GraphContext& context_;
  ConstantPool& pool_;
  std::vector<ValueState> values_;
  std::vector<bool> wanted_wide_;
  std::vector<std::shared_ptr<const Constant>> constants_;
};

}  // namespace

std::vector<std::shared_ptr<const Constant>> narrow_floats(Network& network,
                                                           const GraphContext& context,
                                                           ConstantPool& pool) {
  const auto is_hinted = [](const NodeRecord& record) {
    return record.hints.precision != Precision::F32;
  };
  if (std::ranges::none_of(network.nodes, is_hinted)) return {};
  return Narrowing(network, context, pool).take_constants();
}

}  // namespace weft
