#include <algorithm>
#include <utility>

#include <weft/nodes/elementwise.hpp>

#include "compute/quantized/conversions.hpp"
#include "graph/export/forms/families.hpp"
#include "graph/import/onnx/saved/own_operators.hpp"
#include "graph/import/onnx/type_numbers.hpp"

namespace weft::onnx {
namespace {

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

}  // namespace

MaybeForm elementwise_form(const INode& node, const Site& site) {
  return form_among<Elementwise, TypedElementwise>(
      node, [&](const auto& op) { return form_of(op, site); });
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

}  // namespace weft::onnx
