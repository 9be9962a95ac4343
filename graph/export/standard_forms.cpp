#include "graph/export/standard_forms.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <weft/operators/copy.hpp>
#include <weft/weft.hpp>

#include "compute/quantized/conversions.hpp"
#include "compute/sampling/resize_axes.hpp"
#include "compute/shape_rules.hpp"
#include "compute/window.hpp"
#include "graph/builtin_node.hpp"
#include "graph/import/onnx/saved/format.hpp"
#include "graph/import/onnx/saved/own_operators.hpp"

namespace weft::onnx {
namespace {

using MaybeForm = std::optional<Form>;
using Attributes = std::map<std::string, Attribute>;

Integers integers(const Dims& dims) { return {dims.begin(), dims.end()}; }
Attribute integer(std::int64_t value) { return value; }
Value list(const Dims& dims) { return Tensor({dims.rank()}, integers(dims)); }

Tensor tensor_of(DataType type, const Shape& shape, const std::vector<double>& reals) {
  const Tensor tensor(TensorInfo{type, shape});
  store_reals(reals, tensor);
  return tensor;
}

// The name at the enumerator's position.
template <class Enum>
std::string pick(Enum value, std::initializer_list<const char*> names) {
  return std::data(names)[static_cast<std::size_t>(value)];
}

bool is_quantized(const Value& x) { return static_cast<bool>(x.info().quantization); }
bool is_empty(const Epilogue& epilogue) {
  return !epilogue.residual && epilogue.activation.steps.empty();
}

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

// Products and pools.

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

// Element-wise functions.

MaybeForm function_form(const Elementwise::Step& step, const Values& in, const TensorInfo& out) {
  using enum ElementOp;
  static constexpr std::pair<ElementOp, const char*> kPlain[] = {
      {ABS, "Abs"},         {NEG, "Neg"},     {SQRT, "Sqrt"},   {EXP, "Exp"},
      {LOG, "Log"},         {ERF, "Erf"},     {RELU, "Relu"},   {TANH, "Tanh"},
      {SIGMOID, "Sigmoid"}, {FLOOR, "Floor"}, {CEIL, "Ceil"},   {ROUND, "Round"},
      {SIGN, "Sign"},       {SIN, "Sin"},     {COS, "Cos"},     {TAN, "Tan"},
      {ASIN, "Asin"},       {ACOS, "Acos"},   {ATAN, "Atan"},   {SINH, "Sinh"},
      {COSH, "Cosh"},       {ASINH, "Asinh"}, {ACOSH, "Acosh"}, {ATANH, "Atanh"},
      {ADD, "Add"},         {SUB, "Sub"},     {MUL, "Mul"},     {DIV, "Div"},
      {MINIMUM, "Min"},     {MAXIMUM, "Max"}, {POW, "Pow"},     {SOFTPLUS, "Softplus"}};
  for (const auto& [op, type] : kPlain) {
    if (op == step.op) return Form{type, in};
  }
  switch (step.op) {
    case CLAMP: return Form{"Clip", {in[0], step.alpha, step.beta}};
    case LEAKY_RELU: return Form{"LeakyRelu", in, {{"alpha", step.alpha}}};
    case ELU: return Form{"Elu", in, {{"alpha", step.alpha}}};
    case SILU: return Form{own_type("Silu"), in};
    case GELU: return Form{"Gelu", in, {}, 20};
    case HARD_SIGMOID: return Form{"HardSigmoid", in, {{"alpha", step.alpha}, {"beta", step.beta}}};
    case HARD_SWISH: return Form{"HardSwish", in, {}, 14};
    case FMOD: return Form{"Mod", in, {{"fmod", integer(1)}}};
    case PRELU: return in[0].shape() == out.shape ? Form{"PRelu", in} : MaybeForm();
    default: return {};
  }
}

// One function, of which an operand may be a constant step. A narrower type must hold it exactly.
MaybeForm form_of(const Elementwise& chain, const Site& site) {
  if (chain.steps.empty() || chain.steps.back().op == ElementOp::CONSTANT) return {};
  Values values = site.in;
  for (const Elementwise::Step& step : std::span(chain.steps).first(chain.steps.size() - 1)) {
    if (step.op != ElementOp::CONSTANT) return {};
    values.emplace_back(step.alpha);
  }
  const Elementwise::Step& last = chain.steps.back();
  Values operands{values[last.x]};
  if (arity(last.op) == 2) operands.push_back(values[last.y]);
  MaybeForm form = function_form(last, operands, site.out);
  if (!form) return {};
  for (Value& input : form->inputs) {
    if (input.info().type == site.out.type) continue;
    if (input.constant() == nullptr || input.info().count() != 1) return {};
    const std::vector<double> number = to_reals(*input.constant());
    input = tensor_of(site.out.type, input.shape(), number);
    if (to_reals(*input.constant()) != number) return {};
  }
  return form;
}

// The axis along which a scale that broadcasts to `rank` axes varies, if it is one at most.
std::optional<int> axis_of_scales(const Shape& scales, int rank) {
  if (scales.product() == 1) return 0;
  const auto* found = std::ranges::find(scales, scales.product());
  if (found == scales.end()) return {};
  return rank - static_cast<int>(scales.end() - found);
}

MaybeForm conversion_form(const TypedElementwise& op, const Site& site) {
  const bool quantizes = op.op == TypedOp::QUANTIZE;
  const TensorInfo x = site.in[0].info();
  const DataType codes = quantizes ? site.out.type : x.type;
  const Tensor* scales = site.in[1].constant();
  const Tensor* zero_points = site.in[2].constant();
  if (!scales || !zero_points || scales->info.type != DataType::F32 ||
      (quantizes ? x : site.out).type != DataType::F32 || (quantizes && codes == DataType::I32)) {
    return {};
  }
  const std::optional<int> axis = axis_of_scales(scales->info.shape, x.rank());
  const std::int64_t count = scales->info.count();
  std::vector<double> zeros = to_reals(*zero_points);
  if (zeros.size() == 1)
    zeros.resize(count, zeros.front());
  else if (zero_points->info.shape != scales->info.shape)
    return {};
  if (!axis || (count > 1 && x.shape[*axis] != count)) return {};

  const Shape shape = count == 1 ? Shape{} : Shape{count};
  const Tensor zero_point = tensor_of(codes, shape, zeros);
  const bool is_centred = std::ranges::count(zeros, 0) == count;
  if (to_reals(zero_point) != zeros || (codes == DataType::I32 && !is_centred)) return {};
  Form form{quantizes ? "QuantizeLinear" : "DequantizeLinear",
            {site.in[0], tensor_of(DataType::F32, shape, to_reals(*scales)), zero_point}};
  if (count > 1) form.attributes["axis"] = integer(*axis);
  if (size_of(codes) == 2) form.since = 21;
  if (site.out.quantization) form.notes[note::kLabels] = "1";
  return form;
}

MaybeForm form_of(const TypedElementwise& op, const Site& site) {
  using enum TypedOp;
  if (op.op == QUANTIZE || op.op == DEQUANTIZE) return conversion_form(op, site);
  const bool is_logic = site.in[0].info().type == DataType::BOOL;
  const std::string bitwise = is_logic ? "" : "Bitwise";
  const std::int64_t bitwise_since = is_logic ? kOldestOpset : 18;
  switch (op.op) {
    case CAST: return Form{"Cast", site.in, {{"to", type_number(op.type)}}};
    case WHERE: return Form{"Where", site.in};
    case EQUAL: return Form{"Equal", site.in};
    case LESS: return is_logic ? MaybeForm() : Form{"Less", site.in};
    case LESS_EQUAL: return is_logic ? MaybeForm() : Form{"LessOrEqual", site.in};
    case ADD: return Form{"Add", site.in};
    case SUB: return Form{"Sub", site.in};
    case MUL: return Form{"Mul", site.in};
    case DIV: return Form{"Div", site.in};
    case FMOD: return Form{"Mod", site.in, {{"fmod", integer(1)}}};
    case MOD: return Form{"Mod", site.in};
    case MINIMUM: return Form{"Min", site.in};
    case MAXIMUM: return Form{"Max", site.in};
    case AND: return Form{bitwise + "And", site.in, {}, bitwise_since};
    case OR: return Form{bitwise + "Or", site.in, {}, bitwise_since};
    case XOR: return Form{bitwise + "Xor", site.in, {}, bitwise_since};
    default: return {};
  }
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

template <class... Ops>
MaybeForm form_among(const INode& node, const Site& site) {
  MaybeForm form;
  static_cast<void>(
      ((descriptor_of<Ops>(node) && (form = form_of(*descriptor_of<Ops>(node), site))) || ...));
  return form;
}

// ONNX's tensors carry no scales, so only what moves or converts codes means the same there.
bool ignores_scales(const Form& form) {
  constexpr std::string_view kTypes[] = {
      "Concat",  "DepthToSpace", "DequantizeLinear", "Expand", "Flatten",  "Identity", "MaxPool",
      "Reshape", "Slice",        "SpaceToDepth",     "Tile",   "Transpose"};
  return std::ranges::count(kTypes, form.type) > 0;
}

// The importer is stricter than a graph, as with an index out of range, and fixes some types.
bool reads_back(const Form& form, const Site& site) {
  NodeProto proto{
      "", form.type, std::vector<std::string>(form.inputs.size()), {"y"}, form.attributes};
  apply_notes(form.notes, proto);
  Node node(proto, site.opset, form.inputs);
  try {
    return translators().at(proto.type).translate(node).front().info().row_major() ==
           site.out.row_major();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::optional<Form> standard_form(const INode& node, const Site& site) {
  const MaybeForm form =
      form_among<BatchNorm, Concat, Conv, Copy, CumulativeSum, DepthToSpace, Elementwise, Expand,
                 Flatten, Gather, GatherElements, GatherNd, GridSample, Lrn, MatMul, Normalize, Pad,
                 Pool, Reduce, Repeat, Reshape, Resize, ScatterElements, ScatterNd, Slice, Softmax,
                 SpaceToDepth, Transpose, TypedElementwise>(node, site);
  if (!form || form->since > site.opset) return {};
  if (std::ranges::any_of(site.in, is_quantized) && !ignores_scales(*form)) return {};
  // Few operators take bfloat16 in every opset, and runtimes have kernels for fewer.
  if (site.out.type == DataType::BF16 && form->type != "Cast") return {};
  return reads_back(*form, site) ? form : std::nullopt;
}

Form dequantizing_form(Tensor codes, std::int64_t opset) {
  const auto [scales, zero_points] =
      conversion_parameters(std::exchange(codes.info.quantization, {}), codes.info.shape);
  const Values operands{codes, scales, zero_points};
  const TypedElementwise function{TypedOp::DEQUANTIZE};
  const MaybeForm form =
      conversion_form(function, {operands, {DataType::F32, codes.info.shape}, false, opset});
  if (form && form->since <= opset) return *form;
  const NodeProto own = in_own_domain(*make_node(function)).value();
  return {own.type, operands, own.attributes};
}

std::vector<Function> functions() {
  const auto node = [](const char* type, std::vector<std::string> inputs, const char* output) {
    return NodeProto{output, type, std::move(inputs), {output}, {}};
  };
  const NodeProto columns = node("Transpose", {"weights"}, "columns");
  return {
      {"Linear", {"x", "weights"}, {columns, node("MatMul", {"x", "columns"}, "y")}},
      {"LinearWithBias",
       {"x", "weights", "bias"},
       {columns, node("MatMul", {"x", "columns"}, "sums"), node("Add", {"sums", "bias"}, "y")}},
      {"Silu", {"x"}, {node("Sigmoid", {"x"}, "gate"), node("Mul", {"x", "gate"}, "y")}},
  };
}

std::int64_t type_number(DataType type) {
  constexpr std::array kNumbers = {1, 10, 16, 11, 3, 2, 5, 4, 6, 12, 7, 13, 9};
  return kNumbers.at(static_cast<std::size_t>(type));
}

}  // namespace weft::onnx
