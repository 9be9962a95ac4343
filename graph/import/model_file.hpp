// What each format's reader gives.
#pragma once

#include <optional>

#include <weft/error.hpp>
#include <weft/import.hpp>
#include <weft/layer.hpp>

#include "compute/files/mapped_file.hpp"

namespace weft {

// A translated tensor, and how many of its rows are in use if that depends on the data.
struct Translated {
  Value value;
  Value count = {};
};

class ModelFile {
 public:
  virtual ~ModelFile() = default;

  // Adds every node, through the public graph API alone.
  virtual std::vector<Translated> translate(const std::vector<Value>& inputs) const = 0;

  Limits limits;
  bool channels_last = false;
  std::vector<Port> inputs;
  std::vector<std::string> unranked;  // The inputs whose rank the file leaves unknown.
  std::vector<bool> shapes_the_plan;  // By input: whether an operator needs its value in advance.
  std::vector<std::string> output_names;
};

// For the handler of a node's error: throws it again if no other node is worth trying.
void pass_on_if_final(const Error& error);

// Nothing if only a run can tell whether the layer builds: it reads values that a run computes, or
// it rejects the stand-ins for sizes that depend on such values.
std::optional<std::vector<Value>> try_to_add(Layer& layer, const std::vector<Value>& inputs);

// Inputs and outputs are looked up in lists, so their work grows with the square of their number.
void spend_on_ports(std::size_t count);

// Throws one error that lists all `problems`, if there are any.
void fail_on_untranslated(const std::vector<std::string>& problems);

// A constant over bytes of the file. Weights stay there even if they are not aligned to their
// elements, as in most ONNX files: they are only ever copied, packed or passed to `laid_out`.
// Biases and the like are copied, since each would keep a window of the file in memory.
Tensor constant_in(const std::shared_ptr<const MappedFile>& file, std::string_view bytes,
                   const TensorInfo& info);

std::shared_ptr<ModelFile> read_tflite(const std::shared_ptr<const MappedFile>& file);

// External data is looked for in the folder of `path`.
std::shared_ptr<ModelFile> read_onnx(const std::shared_ptr<const MappedFile>& file,
                                     const std::string& path);

}  // namespace weft
