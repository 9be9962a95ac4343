#include <algorithm>

#include <weft/nodes/copy.hpp>
#include <weft/nodes/indexing.hpp>
#include <weft/operators/copy.hpp>

#include "compute/shape_rules.hpp"
#include "graph/export/forms/families.hpp"

namespace weft::onnx {
namespace {

// Rearrangements.

MaybeForm form_of(const Copy& /*op*/, const Site& site) { return Form{"Identity", site.in}; }

MaybeForm form_of(const Concat& op, const Site& site) {
  return Form{"Concat", site.in, {{"axis", op.axis}}};
}

MaybeForm form_of(const Flatten& op, const Site& site) {
  return Form{"Flatten", site.in, {{"axis", op.axis}}};
}

MaybeForm form_of(const Reshape& op, const Site& site) {
  const Values inputs{site.in[0], list(op.shape)};
  if (op.shape.product() != 0) return Form{"Reshape", inputs};
  return Form{"Reshape", inputs, {{"allowzero", integer(1)}}, 14};
}

MaybeForm form_of(const Transpose& op, const Site& site) {
  if (op.order.empty()) return Form{"Transpose", site.in};
  Integers order;
  for (const std::int64_t axis : op.order) order.push_back(resolve_axis(axis, op.order.rank()));
  return Form{"Transpose", site.in, {{"perm", order}}};
}

MaybeForm form_of(const Slice& op, const Site& site) {
  const int count = std::max({op.start.rank(), op.stop.rank(), op.step.rank(), op.axes.rank()});
  if (count == 0) return {};
  Slice full = op;
  for (int i = 0; i < count; ++i) {
    if (op.step.empty()) full.step.push_back(1);
    if (op.start.empty()) full.start.push_back(full.step[i] > 0 ? 0 : -1);
    if (op.stop.empty()) full.stop.push_back(full.step[i] > 0 ? INT64_MAX : INT64_MIN);
    if (op.axes.empty()) full.axes.push_back(i);
  }
  return Form{"Slice",
              {site.in[0], list(full.start), list(full.stop), list(full.axes), list(full.step)}};
}

MaybeForm form_of(const Pad& op, const Site& site) {
  if (op.mode == PadMode::SYMMETRIC) return {};
  const int rank = site.out.rank();
  Integers pads;
  for (const Dims& side : {op.before, op.after.empty() ? op.before : op.after}) {
    pads.insert(pads.end(), rank - side.rank(), 0);
    pads.insert(pads.end(), side.begin(), side.end());
  }
  return Form{
      "Pad",
      {site.in[0], Tensor({std::ssize(pads)}, pads), tensor_of(site.out.type, {}, {op.value})},
      {{"mode", pick(op.mode, {"constant", "edge", "reflect", "", "wrap"})}},
      op.mode == PadMode::WRAP ? 19 : kOldestOpset};
}

MaybeForm form_of(const DepthToSpace& op, const Site& site) {
  if (site.out.rank() != 4) return {};
  return Form{
      "DepthToSpace", site.in, {{"blocksize", op.block}, {"mode", pick(op.order, {"DCR", "CRD"})}}};
}

MaybeForm form_of(const SpaceToDepth& op, const Site& site) {
  if (site.out.rank() != 4 || op.order != BlockOrder::DCR) return {};
  return Form{"SpaceToDepth", site.in, {{"blocksize", op.block}}};
}

MaybeForm form_of(const Expand& op, const Site& site) {
  return Form{"Expand", {site.in[0], list(op.shape)}};
}

MaybeForm form_of(const Repeat& op, const Site& site) {
  return Form{"Tile", {site.in[0], list(op.copies)}};
}

// Indexing.

MaybeForm form_of(const Gather& op, const Site& site) {
  return Form{"Gather", site.in, {{"axis", op.axis}}};
}

MaybeForm form_of(const GatherElements& op, const Site& site) {
  return Form{"GatherElements", site.in, {{"axis", op.axis}}};
}

MaybeForm form_of(const GatherNd& op, const Site& site) {
  if (site.in[1].info().type != DataType::I64) return {};
  return Form{"GatherND", site.in, {{"batch_dims", op.batch_axes}}};
}

Form updating(Form form, Update update) {
  if (update == Update::REPLACE) return form;
  form.attributes["reduction"] = pick(update, {"none", "add", "mul", "min", "max"});
  form.since = 18;
  return form;
}

MaybeForm form_of(const ScatterElements& op, const Site& site) {
  return updating({"ScatterElements", site.in, {{"axis", op.axis}}}, op.update);
}

MaybeForm form_of(const ScatterNd& op, const Site& site) {
  if (site.in[1].info().type != DataType::I64) return {};
  return updating({"ScatterND", site.in}, op.update);
}

MaybeForm form_of(const CumulativeSum& op, const Site& site) {
  return Form{"CumSum",
              {site.in[0], Tensor({}, std::vector{op.axis})},
              {{"exclusive", integer(op.exclusive)}, {"reverse", integer(op.reverse)}},
              14};
}

}  // namespace

MaybeForm moving_form(const INode& node, const Site& site) {
  return form_among<Concat, Copy, CumulativeSum, DepthToSpace, Expand, Flatten, Gather,
                    GatherElements, GatherNd, Pad, Repeat, Reshape, ScatterElements, ScatterNd,
                    Slice, SpaceToDepth, Transpose>(
      node, [&](const auto& op) { return form_of(op, site); });
}

}  // namespace weft::onnx
