#include "graph/import/onnx/saved/own_operators.hpp"

#include "compute/shape_rules.hpp"
#include "graph/builtin_node.hpp"
#include "graph/import/onnx/operators/functions.hpp"
#include "graph/import/onnx/saved/field_lists.hpp"
#include "graph/import/onnx/saved/format.hpp"
#include "graph/nodes/exact_product.hpp"
#include "graph/rewrite/origin.hpp"

namespace weft::onnx {
namespace {

constexpr const char* kExact = "exact";
constexpr const char* kLabellingQuantize = "QuantizeLinear, with labels";

struct StoredOperator {
  const char* name;
  std::unique_ptr<INode> (*read)(Archive&);
  bool (*write)(const INode&, Archive&);  // Whether the node is of this operator.
};

template <class Op>
constexpr StoredOperator stored(const char* name) {
  const auto read = [](Archive& archive) {
    Op op{};
    transfer(archive, "", op);
    return make_node(op);
  };
  const auto write = [](const INode& node, Archive& archive) {
    const Op* found = descriptor_of<Op>(node);
    if (found == nullptr) return false;
    Op op = *found;
    transfer(archive, "", op);
    return true;
  };
  return {name, read, write};
}

#define WEFT_ENTRY(Op, ...) stored<Op>(#Op),
constexpr StoredOperator kOperators[] = {WEFT_STORED_OPERATORS(WEFT_ENTRY) stored<Copy>("Copy"),
                                         stored<NonZero>("NonZero")};
#undef WEFT_ENTRY

Values translate(const StoredOperator& stored, Node& node) {
  Archive archive(node);
  std::unique_ptr<INode> added = stored.read(archive);
  if (const auto method = node.attribute<std::string>(kExact)) {
    added = std::make_unique<ExactProduct>(std::move(added),
                                           choice_named<ConvolutionMethod>(*method, kExact));
  }
  node.check_all_understood();
  return add_node(std::move(added), node.inputs());
}

Value labelling_quantize(Node& node) {
  const std::vector<double> scales = to_reals(node.constant(1));
  const std::vector<double> zero_points = to_reals(node.constant(2));
  const std::int64_t axis = node.integer("axis", 1);
  require_type(node.input(2).info(), "the zero point",
               {DataType::I8, DataType::U8, DataType::I16, DataType::U16});
  require(!node.input(2).info().quantization, "the zero point is quantised itself");
  return quantize(node.input(0), node.input(2).info().type,
                  {std::vector<float>(scales.begin(), scales.end()),
                   std::vector<std::int32_t>(zero_points.begin(), zero_points.end()),
                   scales.size() > 1 ? resolve_axis(axis, node.input(0).shape().rank()) : 0});
}

Value fully_connected(Node& node) {
  return linear(node.input(0), node.input(1), node.optional_input(2));
}

// Enough for quantising to see into a network. The others are saved as they came.
bool ignores_extents(const NodeProto& node) {
  constexpr std::string_view kTypes[] = {"Add",
                                         "AveragePool",
                                         "Clip",
                                         "Concat",
                                         "DequantizeLinear",
                                         "Div",
                                         "Elu",
                                         "Erf",
                                         "Flatten",
                                         "Gelu",
                                         "Gemm",
                                         "GlobalAveragePool",
                                         "GlobalMaxPool",
                                         "HardSigmoid",
                                         "HardSwish",
                                         "Identity",
                                         "LeakyRelu",
                                         "MatMul",
                                         "MaxPool",
                                         "Mul",
                                         "QuantizeLinear",
                                         "ReduceMean",
                                         "Relu",
                                         "Sigmoid",
                                         "Sub",
                                         "Tanh",
                                         "Transpose",
                                         kLabellingQuantize};
  return (std::ranges::count(kTypes, node.type) > 0 || node.type.starts_with(own_type(""))) &&
         !node.attributes.contains("auto_pad") && !node.attributes.contains("block_size");
}

}  // namespace

void apply_notes(const Notes& notes, NodeProto& node) {
  if (node.type == "QuantizeLinear" && notes.contains(note::kLabels))
    node.type = kLabellingQuantize;
  if (notes.contains(note::kExactRatio)) node.attributes[note::kExactRatio] = std::int64_t{1};
}

Notes take_notes(NodeProto& node) {
  if (node.attributes.erase(note::kExactRatio) > 0) return {{note::kExactRatio, "1"}};
  if (node.type != kLabellingQuantize) return {};
  node.type = "QuantizeLinear";
  return {{note::kLabels, "1"}};
}

std::optional<NodeProto> in_own_domain(const INode& node) {
  if (const auto* exact = dynamic_cast<const ExactProduct*>(&node)) {
    std::optional<NodeProto> product = in_own_domain(exact->product());
    if (product) product->attributes[kExact] = stored_name(exact->method());
    return product;
  }
  NodeProto proto;
  Archive archive(proto);
  for (const StoredOperator& stored : kOperators) {
    if (!stored.write(node, archive)) continue;
    proto.type = own_type(stored.name);
    return proto;
  }
  return std::nullopt;
}

void remember_origin(Layer& layer, const NodeProto& node, std::int64_t opset,
                     std::vector<std::string> reads) {
  const bool finds_a_size = node.type == "NonZero" || node.type == "NonMaxSuppression";
  layer.build = Origin{std::move(layer.build), &node,       opset, std::move(reads),
                       ignores_extents(node),  finds_a_size};
}

Layer saved_as_identity(Layer layer) {
  static const NodeProto identity{"", "Identity", {"x"}, {"y"}, {}};
  layer.build =
      Origin{std::move(layer.build), &identity, Origin::kAnyOpset, identity.inputs, false, true};
  return layer;
}

Translators own_translators() {
  Translators all{{kLabellingQuantize, {single(labelling_quantize).translate, {1, 2}}},
                  {own_type("Linear"), single(fully_connected)},
                  {own_type("LinearWithBias"), single(fully_connected)},
                  {own_type("Silu"), unary(silu)}};
  for (const StoredOperator& stored : kOperators) {
    all[own_type(stored.name)] = {[&stored](Node& node) { return translate(stored, node); }};
  }
  return all;
}

}  // namespace weft::onnx
