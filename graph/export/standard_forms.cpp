#include "graph/export/standard_forms.hpp"

#include <algorithm>

#include "compute/faults.hpp"
#include "graph/export/forms/families.hpp"
#include "graph/import/onnx/saved/own_operators.hpp"

namespace weft::onnx {
namespace {

bool is_quantized(const Value& x) { return static_cast<bool>(x.info().quantization); }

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
  } catch (const Error& error) {
    pass_on_fault(error);
    return false;
  }
}

}  // namespace

std::optional<Form> standard_form(const INode& node, const Site& site) {
  MaybeForm form = elementwise_form(node, site);
  if (!form) form = mixing_form(node, site);
  if (!form) form = moving_form(node, site);
  if (!form || form->since > site.opset) return {};
  if (std::ranges::any_of(site.in, is_quantized) && !ignores_scales(*form)) return {};
  // Few operators take bfloat16 in every opset, and runtimes have kernels for fewer.
  if (site.out.type == DataType::BF16 && form->type != "Cast") return {};
  return reads_back(*form, site) ? form : std::nullopt;
}

}  // namespace weft::onnx
