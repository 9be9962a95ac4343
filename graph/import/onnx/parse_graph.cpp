#include <set>

#include "compute/budget.hpp"
#include "compute/faults.hpp"
#include "compute/files/load_file.hpp"
#include "graph/import/onnx/fields.hpp"
#include "graph/import/onnx/proto.hpp"
#include "graph/import/onnx/repeats.hpp"
#include "graph/import/onnx/type_numbers.hpp"

namespace weft::onnx {
namespace {

// Example sizes of the dimensions that a file leaves unknown.
constexpr std::int64_t kExampleBatch = 1;
constexpr std::int64_t kExampleExtent = 224;

std::shared_ptr<const GraphProto> parse_graph(std::string_view bytes, Files& files);

bool is_own_domain(std::string_view domain) { return domain.empty() || domain == "ai.onnx"; }

void parse_attribute(std::string_view bytes, NodeProto& node, Files& files) {
  std::string name;
  std::int64_t kind = 0;
  float real = 0;
  std::int64_t integer = 0;
  std::string_view content;
  std::vector<float> reals;
  std::vector<std::int64_t> integers;
  std::vector<std::string> texts;
  for (Fields field(bytes); field.next();) {
    switch (field.number()) {
      case 1: name = field.text(); break;
      case 2: real = field.real(); break;
      case 3: integer = field.integer(); break;
      case 4:
      case 5:
      case 6: content = field.bytes(); break;
      case 7: field.append_to(reals); break;
      case 8: field.append_to(integers); break;
      case 9: texts.push_back(field.text()); break;
      case 20: kind = field.integer(); break;
      default: break;
    }
  }
  Attribute& attribute = node.attributes[name];
  switch (kind) {
    case 1: attribute = real; break;
    case 2: attribute = integer; break;
    case 3: attribute = std::string(content); break;
    case 4: attribute = TensorPointer(parse_tensor(content, files).second); break;
    case 5: attribute = parse_graph(content, files); break;
    case 6: attribute = std::move(reals); break;
    case 7: attribute = std::move(integers); break;
    case 8: attribute = std::move(texts); break;
    default: break;
  }
}

NodeProto parse_node(std::string_view bytes, Files& files) {
  spend_nodes(1);
  NodeProto node;
  std::string domain;
  for (Fields field(bytes); field.next();) {
    switch (field.number()) {
      case 1: node.inputs.push_back(field.text()); break;
      case 2: node.outputs.push_back(field.text()); break;
      case 3: node.name = field.text(); break;
      case 4: node.type = field.text(); break;
      case 5: parse_attribute(field.bytes(), node, files); break;
      case 7: domain = field.text(); break;
      default: break;
    }
  }
  if (!is_own_domain(domain)) node.type = domain + "." + node.type;
  if (node.name.empty() && !node.outputs.empty()) node.name = node.outputs.front();
  return node;
}

void parse_dimension(std::string_view bytes, Shape& shape, Port& port) {
  std::int64_t extent = last_field(bytes, 1, &Fields::integer).value_or(-1);
  std::string name(part(bytes, 2));
  if (extent < 0 && name.empty()) name = message("{}[{}]", port.name, shape.rank());
  port.dimensions.push_back(extent < 0 ? name : "");
  if (extent < 0) extent = shape.empty() ? kExampleBatch : kExampleExtent;
  shape.push_back(extent);
}

// A ValueInfoProto holds a TypeProto, which holds the tensor's type and shape. Returns whether
// there is a shape.
bool parse_type(std::string_view value_info, Port& port) {
  const auto tensor_type = last_field(part(value_info, 2), 1, &Fields::bytes);
  require(tensor_type.has_value(), "it is not a tensor");
  const std::int64_t type = last_field(*tensor_type, 1, &Fields::integer).value_or(0);
  const auto dimensions = last_field(*tensor_type, 2, &Fields::bytes);
  Shape shape;
  for (Fields field(dimensions.value_or("")); field.next();) {
    if (field.number() == 1) parse_dimension(field.bytes(), shape, port);
  }
  port.info = TensorInfo(data_type(type), shape);
  return dimensions.has_value();
}

void parse_input(std::string_view bytes, GraphProto& graph) {
  Port port{std::string(part(bytes, 1)), {}};
  try {
    if (!parse_type(bytes, port)) graph.unranked.push_back(port.name);
  } catch (const Error& error) {
    fail_within(message("input \"{}\"", port.name), error);
  }
  graph.inputs.push_back(std::move(port));
}

void parse_output(std::string_view bytes, GraphProto& graph) {
  Port port{graph.outputs.emplace_back(part(bytes, 1)), {}};
  try {
    parse_type(bytes, port);
    graph.declared_outputs[port.name] = port.info;
  } catch (const Error& error) {
    pass_on_fault(error);  // Otherwise its node says what it really is.
  }
}

// A name that is a batch in one input has that example size in all.
void agree_on_batches(std::vector<Port>& inputs) {
  std::set<std::string> batches;
  for (const Port& input : inputs) {
    if (input.info.rank() > 0 && !input.dimensions[0].empty()) batches.insert(input.dimensions[0]);
  }
  for (Port& input : inputs) {
    Shape shape = input.info.shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (batches.contains(input.dimensions[axis])) shape[axis] = kExampleBatch;
    }
    input.info = TensorInfo(input.info.type, shape);
  }
}

std::shared_ptr<const GraphProto> parse_graph(std::string_view bytes, Files& files) {
  const NestingLevel level;
  auto graph = std::make_shared<GraphProto>();
  Repeats repeats;
  for (Fields field(bytes); field.next();) {
    switch (field.number()) {
      case 1: repeats.replace(graph->nodes.emplace_back(parse_node(field.bytes(), files))); break;
      case 5: graph->initializers.insert(parse_tensor(field.bytes(), files)); break;
      case 11: parse_input(field.bytes(), *graph); break;
      case 12: parse_output(field.bytes(), *graph); break;
      case 15: fail("it has sparse initializers, which are not supported");
      default: break;
    }
  }
  // Older files list every initializer as an input too.
  std::erase_if(graph->inputs,
                [&](const Port& input) { return graph->initializers.contains(input.name); });
  agree_on_batches(graph->inputs);
  return graph;
}

void parse_opset(std::string_view bytes, ModelProto& model) {
  if (!is_own_domain(part(bytes, 1))) return;
  model.opset = last_field(bytes, 2, &Fields::integer).value_or(model.opset);
}

}  // namespace

ModelProto parse_model(Files& files) {
  const bool began_well = kind_of(files.model->bytes()) == FileKind::ONNX;
  const char* const kForeign = "it is not an ONNX or TFLite file";
  const char* const kIncomplete = began_well ? "the ONNX file is cut off or damaged" : kForeign;
  ModelProto model;
  try {
    for (Fields field(files.model->bytes()); field.next();) {
      if (field.number() == 7) model.graph = parse_graph(field.bytes(), files);
      if (field.number() == 8) parse_opset(field.bytes(), model);
    }
  } catch (const protozero::end_of_buffer_exception&) {
    fail(kIncomplete);
  } catch (const protozero::exception&) {
    fail(began_well ? "the ONNX file is damaged" : kForeign);
  }
  require(model.graph != nullptr, kIncomplete);
  require(model.opset > 0, "it names no version of ONNX's operators; it may be cut off");
  return model;
}

}  // namespace weft::onnx
