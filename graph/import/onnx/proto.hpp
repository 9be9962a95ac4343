// The parts of an ONNX file that Weft reads. Field numbers are those of onnx.proto.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include <weft/model.hpp>

#include "compute/files/mapped_file.hpp"

namespace weft::onnx {

struct GraphProto;

// Out of line, or it would set the size of every attribute. It is a type of its own because
// libstdc++ 12 crashes if memory runs out while it copies a variant of nothing but its own types.
struct TensorPointer : std::shared_ptr<const Tensor> {
  explicit TensorPointer(Tensor tensor) : shared_ptr(std::make_shared<Tensor>(std::move(tensor))) {}
};

// `monostate` is a kind of attribute that Weft does not read, such as a sparse tensor.
using Attribute = std::variant<std::monostate, float, std::int64_t, std::string, TensorPointer,
                               std::shared_ptr<const GraphProto>, std::vector<float>,
                               std::vector<std::int64_t>, std::vector<std::string>>;

struct NodeProto {
  std::string name;                 // The first output's, if the file gives none.
  std::string type;                 // With its domain in front, unless that is ONNX's own.
  std::vector<std::string> inputs;  // Empty for an optional one that is left out; so too `outputs`.
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;
};

struct GraphProto {
  std::vector<NodeProto> nodes;
  std::map<std::string, Tensor> initializers;
  std::vector<Port> inputs;
  std::vector<std::string> unranked;  // The inputs that have no shape; they look like scalars.
  std::vector<std::string> outputs;
  std::map<std::string, TensorInfo> declared_outputs;  // Those that have a type that Weft has too.
};

struct ModelProto {
  std::shared_ptr<const GraphProto> graph;
  std::int64_t opset = 0;
};

// Where tensors' bytes come from: the model's file, and the files beside it.
struct Files {
  std::shared_ptr<const MappedFile> model;
  std::string folder;
  std::map<std::string, std::shared_ptr<const MappedFile>> external = {};
};

ModelProto parse_model(Files& files);

// A TensorProto, and its name.
std::pair<std::string, Tensor> parse_tensor(std::string_view bytes, Files& files);

}  // namespace weft::onnx
