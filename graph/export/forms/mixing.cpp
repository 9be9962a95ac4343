#include <algorithm>
#include <cmath>

#include <weft/nodes/copy.hpp>
#include <weft/nodes/dense.hpp>
#include <weft/nodes/normalize.hpp>
#include <weft/nodes/pool.hpp>
#include <weft/nodes/reduce.hpp>
#include <weft/nodes/sampling.hpp>
#include <weft/operators/normalize.hpp>

#include "compute/dense/epilogue.hpp"
#include "compute/sampling/resize_axes.hpp"
#include "compute/shape_rules.hpp"
#include "compute/window.hpp"
#include "graph/export/forms/families.hpp"

namespace weft::onnx {
namespace {

// Products and pools.

Attributes window_attributes(const Shape& input, const WindowParameters& parameters) {
  const Window window = resolve_window(input, parameters);
  Integers pads = integers(window.before);
  pads.insert(pads.end(), window.after.begin(), window.after.end());
  Attributes attributes{{"kernel_shape", integers(window.size)},
                        {"strides", integers(window.stride)},
                        {"pads", pads}};
  if (window.dilation.product() > 1) attributes["dilations"] = integers(window.dilation);
  return attributes;
}

// ONNX has no epilogue, and no bias of another type.
bool is_plain_product(const Epilogue& epilogue, const Site& site) {
  return is_empty(epilogue) && site.in.back().info().type == site.out.type;
}

MaybeForm form_of(const Conv& op, const Site& site) {
  if (!is_plain_product(op.epilogue, site)) return {};
  const Shape filters = site.in[1].shape();
  Form form{"Conv", site.in,
            window_attributes(site.in[0].shape(), {filters.slice(2, filters.rank()), op.stride,
                                                   op.padding, op.dilation})};
  form.attributes["group"] = op.groups;
  if (site.varies) form.attributes.erase("kernel_shape");
  return form;
}

MaybeForm form_of(const MatMul& op, const Site& site) {
  if (!is_plain_product(op.epilogue, site)) return {};
  const bool has_bias = site.in.size() > 2;
  if (!op.transpose_b) return has_bias ? MaybeForm() : Form{"MatMul", site.in};
  if (site.in[1].shape().rank() != 2) return {};
  if (site.out.rank() == 2) return Form{"Gemm", site.in, {{"transB", integer(1)}}};
  return Form{own_type(has_bias ? "LinearWithBias" : "Linear"), site.in};
}

MaybeForm form_of(const Pool& op, const Site& site) {
  if (op.kind == PoolKind::L2) return {};
  const auto& [window, stride, padding, dilation, ceil_mode, count_padding] = op.options;
  Form form{op.kind == PoolKind::MAX ? "MaxPool" : "AveragePool", site.in,
            window_attributes(site.in[0].shape(), {window, stride, padding, dilation, ceil_mode})};
  form.attributes["ceil_mode"] = integer(ceil_mode);
  if (op.kind == PoolKind::MAX) return form;
  form.attributes["count_include_pad"] = integer(count_padding);
  if (form.attributes.contains("dilations")) form.since = 19;
  return form;
}

MaybeForm form_of(const Reduce& op, const Site& site) {
  using enum Reduction;
  const Value& x = site.in[0];
  Dims spatial;
  for (int axis = 2; axis < x.shape().rank(); ++axis) spatial.push_back(axis);
  if (op.kind == MEAN && op.keep_dims && !spatial.empty() && op.axes == spatial &&
      is_float(site.out.type)) {
    return Form{"GlobalAveragePool", {x}};
  }
  Form form{pick(op.kind, {"ReduceSum", "ReduceMean", "ReduceProd", "ReduceSumSquare", "ReduceMin",
                           "ReduceMax", "ArgMin", "ArgMax"}),
            {x},
            {{"keepdims", integer(op.keep_dims)}}};
  if (op.kind == ARGMIN || op.kind == ARGMAX) {
    if (op.axes.rank() != 1) return {};
    form.attributes["axis"] = op.axes[0];
  } else if (size_of(site.out.type) == 1) {
    return {};
  } else if (!op.axes.empty() && (op.kind == SUM || site.opset >= 18)) {
    form.inputs.push_back(list(op.axes));
  } else if (!op.axes.empty()) {
    form.attributes["axes"] = integers(op.axes);
  }
  return form;
}

// Normalisations.

MaybeForm form_of(const BatchNorm& op, const Site& site) {
  const auto has_its_type = [&](const Value& x) { return x.info().type == site.out.type; };
  if (!std::ranges::all_of(site.in, has_its_type)) return {};
  return Form{"BatchNormalization", site.in, {{"epsilon", op.epsilon}}};
}

MaybeForm form_of(const Lrn& op, const Site& site) {
  return Form{"LRN",
              site.in,
              {{"size", op.size}, {"alpha", op.alpha}, {"beta", op.beta}, {"bias", op.bias}}};
}

MaybeForm form_of(const Softmax& op, const Site& site) {
  return Form{op.log ? "LogSoftmax" : "Softmax", site.in, {{"axis", op.axis}}};
}

MaybeForm form_of(const Normalize& op, const Site& site) {
  const int rank = site.out.rank();
  if (op.norm != Norm::STANDARD || site.in.size() < 2 || site.out.type != DataType::F32 ||
      resolve_axis(op.last_axis, rank) != rank - 1) {
    return {};
  }
  const int first = resolve_axis(op.first_axis, rank);
  const Shape scale = site.in[1].shape();
  if (scale == site.out.shape.slice(first, rank)) {
    return Form{
        "LayerNormalization", site.in, {{"axis", integer(first)}, {"epsilon", op.epsilon}}, 17};
  }
  const bool is_by_channel = first == 2 && scale.rank() == rank - 1 && scale[0] == scale.product();
  if (!is_by_channel || site.in.size() < 3 || !site.in[1].constant() || !site.in[2].constant())
    return {};
  return Form{"InstanceNormalization",
              {site.in[0], reshape(site.in[1], {-1}), reshape(site.in[2], {-1})},
              {{"epsilon", op.epsilon}}};
}

// Sampling.

MaybeForm form_of(const GridSample& op, const Site& site) {
  if (site.in[1].info().type != site.out.type) return {};
  return Form{"GridSample",
              site.in,
              {{"mode", pick(op.interpolation, {"linear", "nearest", "cubic"})},
               {"padding_mode", pick(op.padding, {"zeros", "border", "reflection"})},
               {"align_corners", integer(op.align_corners)}},
              20};
}

// ONNX takes scales or sizes, and from sizes it computes scales in float32.
MaybeForm sized_form(const Resize& op, const Site& site) {
  const Value& x = site.in[0];
  const auto resized = sampling::resized_axes(op, x.shape());
  if (!resized.front().scale) {
    Integers axes;
    for (const sampling::ResizedAxis& axis : resized) axes.push_back(axis.axis);
    Dims sizes;
    for (const std::int64_t axis : axes) sizes.push_back(site.out.shape[axis]);
    return Form{
        "Resize", {x, {}, {}, list(sizes)}, {{"axes", axes}}, 18, {{note::kExactRatio, "1"}}};
  }
  const bool scales_follow_extents = op.scales.empty();
  if (scales_follow_extents || (site.varies && !op.size.empty())) return {};
  std::vector<float> scales(site.out.rank(), 1);
  bool scales_suffice = true;
  bool sizes_suffice = true;
  for (const sampling::ResizedAxis& axis : resized) {
    const auto from = static_cast<float>(axis.from);
    const auto to = static_cast<float>(axis.to);
    const float scale = scales[axis.axis] = axis.scale.value_or(1);
    scales_suffice = scales_suffice && std::floor(scale * from) == to;
    sizes_suffice = sizes_suffice && scale == to / from;
  }
  if (scales_suffice) return Form{"Resize", {x, {}, Tensor({site.out.rank()}, scales)}};
  return sizes_suffice ? Form{"Resize", {x, {}, {}, list(site.out.shape)}} : MaybeForm();
}

MaybeForm form_of(const Resize& op, const Site& site) {
  MaybeForm form = sized_form(op, site);
  if (!form || op.sampling > ResizeSampling::ASYMMETRIC) return {};
  Attributes& attributes = form->attributes;
  attributes["mode"] = pick(op.interpolation, {"linear", "nearest", "cubic"});
  attributes["coordinate_transformation_mode"] = pick(
      op.sampling,
      {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"});
  attributes["nearest_mode"] =
      pick(op.rounding, {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  attributes["exclude_outside"] = integer(op.exclude_outside);
  attributes["cubic_coeff_a"] = op.cubic_a;
  if (op.antialias) attributes["antialias"] = integer(1);
  if (op.antialias || op.sampling == ResizeSampling::HALF_PIXEL_SYMMETRIC) form->since = 19;
  return form;
}

}  // namespace

MaybeForm mixing_form(const INode& node, const Site& site) {
  return form_among<BatchNorm, Conv, GridSample, Lrn, MatMul, Normalize, Pool, Reduce, Resize,
                    Softmax>(node, [&](const auto& op) { return form_of(op, site); });
}

}  // namespace weft::onnx
