// Built-in nodes as operators that any ONNX runtime has.
#pragma once

#include "graph/import/onnx/node.hpp"
#include "graph/import/onnx/saved/format.hpp"

namespace weft::onnx {

// The first with scales per channel.
inline constexpr std::int64_t kOldestOpset = 13;

struct Form {
  std::string type;
  Values inputs;
  std::map<std::string, Attribute> attributes = {};
  std::int64_t since = kOldestOpset;  // The first opset that has it.
  Notes notes = {};
};

// Where a node of one output stands.
struct Site {
  const Values& in;  // Those that are the same in every plan are constants.
  const TensorInfo& out;
  bool varies;  // Whether extents can change.
  std::int64_t opset;
};

// One node that means the same, and that Weft reads back as such; nothing if there is none. To see
// that, it adds nodes to the operands' graph.
std::optional<Form> standard_form(const INode& node, const Site& site);

// From the bare codes of a constant to its reals.
Form dequantizing_form(Tensor codes, std::int64_t opset);

}  // namespace weft::onnx
