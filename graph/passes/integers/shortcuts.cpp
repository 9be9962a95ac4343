#include "graph/passes/integers/shortcuts.hpp"

#include <algorithm>

#include <weft/operators/concat.hpp>
#include <weft/operators/pad.hpp>
#include <weft/operators/pool.hpp>
#include <weft/operators/reshape.hpp>

#include "graph/fused_names.hpp"
#include "graph/passes/integers/sources.hpp"

namespace weft::integers {
namespace {

// A value as a transpose of another, or of itself.
struct Transposed {
  ValueId source;
  Dims order;  // The source's axis for each of the value's.
};

// `source` is a value of `rank` axes.
Transposed transposed(ValueId source, const Dims& listed, int rank) {
  Transposed result{source, {}};
  for (int axis = 0; axis < rank; ++axis) {
    result.order.push_back(((listed.empty() ? -1 - axis : listed[axis]) + rank) % rank);
  }
  return result;
}

Transposed as_transposed(const Rewriter& rewriter, ValueId id) {
  const int rank = rewriter.value(id).rank();
  const NodeRecord* record = rewriter.emitter_of(id);
  if (const auto* op = record ? descriptor_of<Transpose>(*record->node) : nullptr) {
    return transposed(record->inputs[0], op->order, rank);
  }
  Dims order;
  for (int axis = 0; axis < rank; ++axis) order.push_back(axis);
  return {id, order};
}

// Two transposes in a row become one, or none.
MaybeId emit_transposed(Rewriter& rewriter, const NodeRecord& origin, const Transposed& wanted) {
  const Transposed first = as_transposed(rewriter, wanted.source);
  Dims order;
  for (const std::int64_t axis : wanted.order) order.push_back(first.order[axis]);
  if (std::ranges::is_sorted(order)) return first.source;
  return rewriter.emit(origin, make_node(Transpose{order}), {first.source});
}

// For a node that treats all axes alike, but for the one that a `Concat` names.
MaybeId emit_before_transposes(Rewriter& rewriter, const NodeRecord& origin,
                               std::shared_ptr<const INode> node, const Ids& inputs) {
  const Dims order = as_transposed(rewriter, inputs[0]).order;
  Ids sources;
  for (const ValueId id : inputs) {
    const Transposed input = as_transposed(rewriter, id);
    if (input.order != order) return rewriter.emit(origin, std::move(node), inputs);
    sources.push_back(input.source);
  }
  if (const auto* join = descriptor_of<Concat>(*node)) node = make_node(Concat{order[join->axis]});
  const MaybeId result = rewriter.emit(origin, std::move(node), sources);
  return result ? emit_transposed(rewriter, origin, {*result, order}) : result;
}

// Images, and a window's padding as all befores and then all afters.
struct Padded {
  ValueId images;
  Dims padding;
  std::vector<std::string> names = {};  // Of a `Pad` that the padding stands for.
};

// The same, without a `Pad` of the spatial axes by `code`.
Padded without_pad(Rewriter& rewriter, const Padded& given, std::int32_t code) {
  const Operand x = rewriter.value(given.images);
  const Transposed view = as_transposed(rewriter, given.images);
  const NodeRecord* record = rewriter.emitter_of(view.source);
  const Pad* pad = record ? descriptor_of<Pad>(*record->node) : nullptr;
  if (pad == nullptr || pad->mode != PadMode::CONSTANT || x.quantization.channels() > 1 ||
      code_of(pad->value, {x.type, x.quantization}) != code) {
    return given;
  }
  Dims padding;
  for (const Dims& side : {pad->before, pad->after.empty() ? pad->before : pad->after}) {
    for (int axis = 0; axis < x.rank(); ++axis) {
      const std::int64_t listed = view.order[axis] - (x.rank() - side.rank());
      const std::int64_t added = listed < 0 ? 0 : side[listed];
      if (added < 0 || (axis < 2 && added > 0)) return given;
      if (axis < 2) continue;
      const Dims& own = given.padding;
      padding.push_back(added + (own.empty() ? 0 : own[padding.rank() % own.rank()]));
    }
  }
  const NodeRecord taken = *record;
  const MaybeId images = emit_transposed(rewriter, taken, {taken.inputs[0], view.order});
  return images ? Padded{*images, padding, taken.names} : given;
}

// `padding` is a member of `op`, and is filled with `code`.
template <class Op>
MaybeId emit_window(Rewriter& rewriter, const NodeRecord& origin, Op& op, Dims& padding, Ids inputs,
                    std::int32_t code) {
  const Padded padded = without_pad(rewriter, {inputs[0], padding}, code);
  padding = padded.padding;
  inputs[0] = padded.images;
  NodeRecord both = origin;
  if (!padded.names.empty()) prepend_names(padded.names, both.names);
  return rewriter.emit(both, make_node(op), inputs);
}

}  // namespace

MaybeId emit(Rewriter& rewriter, const NodeRecord& origin, std::shared_ptr<const INode> node,
             const Ids& inputs) {
  const Operand x = rewriter.value(inputs[0]);
  if (const auto* op = descriptor_of<Transpose>(*node)) {
    return emit_transposed(rewriter, origin, transposed(inputs[0], op->order, x.rank()));
  }
  if (is_any_of<Concat, Lookup, QuantizedArithmetic>(*node)) {
    return emit_before_transposes(rewriter, origin, std::move(node), inputs);
  }
  if (const auto* op = descriptor_of<QuantizedConv>(*node)) {
    QuantizedConv conv = *op;
    return emit_window(rewriter, origin, conv, conv.conv.padding, inputs,
                       x.quantization.zero_point());
  }
  if (const auto* op = descriptor_of<Pool>(*node); op && !op->options.ceil_mode) {
    Pool pool = *op;
    return emit_window(rewriter, origin, pool, pool.options.padding, inputs,
                       x.type == DataType::I8 ? INT8_MIN : 0);
  }
  return rewriter.emit(origin, std::move(node), inputs);
}

}  // namespace weft::integers
