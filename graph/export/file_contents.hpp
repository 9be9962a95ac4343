// A graph in ONNX's terms. The weights are shared, not copied.
#pragma once

#include <weft/graph.hpp>

#include "graph/import/onnx/proto.hpp"
#include "graph/import/onnx/saved/format.hpp"

namespace weft::onnx {

struct SavedNode : NodeProto {
  Notes notes = {};
};

struct SavedPort : Port {
  Notes notes = {};
  bool has_extents = true;  // Or else only a rank.
};

struct SavedTensor {
  std::string name;
  Tensor tensor;
  Notes notes;
};

struct FileContents {
  std::int64_t opset;
  Notes notes = {};
  std::vector<SavedPort> inputs = {};
  std::vector<SavedPort> outputs = {};
  std::vector<SavedNode> nodes = {};
  std::vector<SavedTensor> initializers = {};
};

// Throws, naming the node and the remedy, if no file can hold the graph.
FileContents file_contents(const Graph& graph);

}  // namespace weft::onnx
