// Field numbers are those of onnx.proto.
#include "graph/export/encode.hpp"

#include <protozero/pbf_writer.hpp>

#include <algorithm>

#include "compute/message.hpp"
#include "graph/export/standard_forms.hpp"
#include "graph/import/onnx/type_numbers.hpp"
#include "graph/inspect/table.hpp"

namespace weft::onnx {
namespace {

constexpr std::int64_t kIrVersion = 10;  // The first with notes on nodes.
constexpr std::size_t kAlignment = 64;
constexpr std::size_t kMostBytes = INT32_MAX;

// Each of these gives one field, so that a message is a sum.

std::string text(unsigned number, std::string_view value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_bytes(number, value.data(), value.size());
  return bytes;
}

std::string integer(unsigned number, std::int64_t value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_int64(number, value);
  return bytes;
}

std::string real(unsigned number, float value) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_float(number, value);
  return bytes;
}

template <class Encode, class List>
std::string each(const Encode& encode, unsigned number, const List& values) {
  std::string bytes;
  for (const auto& value : values) bytes += encode(number, value);
  return bytes;
}

// The start of a field of `length` bytes, for a number below 16. Its own size is fixed, so that
// offsets are known before lengths are.
constexpr std::size_t kOpeningSize = 6;
std::string opening(unsigned number, std::size_t length) {
  std::string bytes(1, static_cast<char>(number << 3 | 2));
  for (; bytes.size() < kOpeningSize; length >>= 7) {
    bytes += static_cast<char>((length & 0x7f) | (bytes.size() + 1 < kOpeningSize ? 0x80 : 0));
  }
  return bytes;
}

std::string notes(unsigned number, const Notes& entries) {
  std::string bytes;
  for (const auto& [key, value] : entries) bytes += text(number, text(1, key) + text(2, value));
  return bytes;
}

std::string tensor_header(const TensorInfo& info) {
  return each(integer, 1, info.shape) + integer(2, type_number(info.type));
}

std::string tensor_fields(const Tensor& tensor) {
  const Tensor dense = Tensor::copy_of(tensor);
  return tensor_header(dense.info) +
         text(9, {static_cast<const char*>(dense.data), dense.info.bytes()});
}

std::string node_fields(const NodeProto& node);

// Runtimes infer the types of its outputs.
std::string branch_fields(const GraphProto& branch) {
  std::string bytes = text(2, "branch");
  for (const NodeProto& node : branch.nodes) bytes += text(1, node_fields(node));
  for (const auto& [name, tensor] : branch.initializers) {
    bytes += text(5, text(8, name) + tensor_fields(tensor));
  }
  for (const std::string& name : branch.outputs) bytes += text(12, text(1, name));
  return bytes;
}

// An attribute's value, and its kind.
struct AttributeEncoder {
  static std::string kind(int number) { return integer(20, number); }

  std::string operator()(float value) const { return real(2, value) + kind(1); }
  std::string operator()(std::int64_t value) const { return integer(3, value) + kind(2); }
  std::string operator()(const std::string& value) const { return text(4, value) + kind(3); }
  std::string operator()(const TensorPointer& value) const {
    return text(5, tensor_fields(*value)) + kind(4);
  }
  std::string operator()(const std::shared_ptr<const GraphProto>& branch) const {
    return text(6, branch_fields(*branch)) + kind(5);
  }
  std::string operator()(const std::vector<float>& list) const {
    return each(real, 7, list) + kind(6);
  }
  std::string operator()(const Integers& list) const { return each(integer, 8, list) + kind(7); }
  std::string operator()(const std::vector<std::string>& list) const {
    return each(text, 9, list) + kind(8);
  }
  std::string operator()(std::monostate /*unread*/) const {
    fail("an attribute cannot be written");
  }
};

// Empty for ONNX's own.
std::string domain_of(const NodeProto& node) {
  const std::size_t dot = node.type.rfind('.');
  return dot == std::string::npos ? "" : node.type.substr(0, dot);
}

std::string node_fields(const NodeProto& node) {
  const std::string domain = domain_of(node);
  std::string bytes = each(text, 1, node.inputs) + each(text, 2, node.outputs) + text(3, node.name);
  bytes += domain.empty() ? text(4, node.type)
                          : text(4, node.type.substr(domain.size() + 1)) + text(7, domain);
  for (const auto& [name, value] : node.attributes) {
    bytes += text(5, text(1, name) + std::visit(AttributeEncoder{}, value));
  }
  return bytes;
}

std::string node(unsigned number, const SavedNode& saved) {
  return text(number, node_fields(saved) + notes(9, saved.notes));
}

std::string port(unsigned number, const SavedPort& saved) {
  std::string shape;
  for (int axis = 0; axis < saved.info.rank(); ++axis) {
    const std::string& name = saved.dimensions[axis];
    const std::string extent = name.empty() ? integer(1, saved.info.shape[axis]) : text(2, name);
    shape += text(1, saved.has_extents ? extent : "");
  }
  const std::string type = text(1, integer(1, type_number(saved.info.type)) + text(2, shape));
  return text(number, text(1, saved.name) + text(2, type) + notes(4, saved.notes));
}

std::string opset(unsigned number, std::string_view domain, std::int64_t version) {
  return text(number, text(1, domain) + integer(2, version));
}

// The importer knows version 1 of any other domain.
std::string opsets(unsigned number, const FileContents& contents) {
  std::map<std::string, std::int64_t> versions{{"", contents.opset}, {kDomain, kVersion}};
  for (const NodeProto& node : contents.nodes) versions.emplace(domain_of(node), 1);
  std::string bytes;
  for (const auto& [domain, version] : versions) bytes += opset(number, domain, version);
  return bytes;
}

// An operator of Weft's domain that a file defines in standard ones, for other runtimes. Its
// result is "y".
struct Function {
  std::string name;
  std::vector<std::string> inputs;
  std::vector<NodeProto> nodes;
};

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

std::string functions_used_by(const FileContents& contents) {
  std::string bytes;
  for (const Function& function : functions()) {
    if (std::ranges::count(contents.nodes, own_type(function.name), &NodeProto::type) == 0)
      continue;
    std::string body;
    for (const NodeProto& step : function.nodes) body += text(7, node_fields(step));
    bytes += text(25, text(1, function.name) + each(text, 4, function.inputs) + text(5, "y") +
                          body + opset(9, "", contents.opset) + text(10, kDomain));
  }
  return bytes;
}

// Spaces in its doc string bring the elements to their place.
Piece initializer(const SavedTensor& saved, std::size_t offset) {
  const TensorInfo& info = saved.tensor.info;
  std::string fields = tensor_header(info) + text(8, saved.name) + notes(16, saved.notes);
  const std::size_t start = offset + 2 * kOpeningSize + fields.size() + text(12, "").size();
  fields += text(12, std::string(-start % kAlignment, ' ')) + opening(9, info.bytes());
  return {opening(5, fields.size() + info.bytes()) + fields, saved.tensor};
}

}  // namespace

std::vector<Piece> encode(const FileContents& contents) {
  const std::string model = integer(1, kIrVersion) + text(2, "weft") + opsets(8, contents) +
                            notes(14, contents.notes) + functions_used_by(contents);
  const std::string graph = text(2, "weft") + each(port, 11, contents.inputs) +
                            each(port, 12, contents.outputs) + each(node, 1, contents.nodes);
  std::vector<Piece> pieces(1);
  std::size_t size = model.size() + kOpeningSize + graph.size();
  for (const SavedTensor& saved : contents.initializers) {
    size += pieces.emplace_back(initializer(saved, size)).bytes.size() + saved.tensor.info.bytes();
  }
  require(size <= kMostBytes,
          "it would take {}, and an ONNX file holds 2 GiB at most; quantise the graph, or make "
          "its largest weights inputs",
          format_bytes(size));
  pieces.front().bytes = model + opening(7, size - model.size() - kOpeningSize) + graph;
  return pieces;
}

}  // namespace weft::onnx
