#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <weft/model.hpp>

#pragma GCC visibility push(default)
namespace weft {

class ModelFile;

/// What a model file leaves for its user to say, by the names of its inputs.
struct ImportOptions {
  /// Shapes to use in place of the declared ones. Without one, a dimension that the file leaves
  /// unknown is open, with an example size of 1 on the first axis and 224 on the others.
  std::vector<std::pair<std::string, std::vector<Dimension>>> shapes = {};
  /// Example values. With one, an input that holds a shape, axes or the like becomes a
  /// `Graph::shape_input`, and splits no plan. An input of unknown rank needs one, or a shape.
  std::vector<std::pair<std::string, Tensor>> examples = {};
};

/// A network from an ONNX or TFLite file. Copies share the file, which is mapped, and must not be
/// changed in place while they or any model made from them is alive.
class ImportedModel {
 public:
  /// Wraps a parsed file; `load_model` does this.
  explicit ImportedModel(std::shared_ptr<const ModelFile> file) : file_(std::move(file)) {}

  /// Whether the format orders an image's axes [N, H, W, C], as TFLite does, or [N, C, H, W].
  bool is_channels_last() const;
  /// The inputs as the file declares them, with its axis order.
  const std::vector<Port>& inputs() const;
  /// The outputs' names.
  const std::vector<std::string>& output_names() const;

  /// Adds the network to the graph of `inputs`, which may have any shapes that its operators take.
  /// One that is written for a batch of 1 takes any batch, through `for_each_item`.
  /// Each node keeps its name in the file, and has the file's operator as its layer type.
  /// @return the outputs; the direct result of a suppression is cut by `first_rows`.
  /// @throws Error listing every node that cannot be translated, each with its reason.
  std::vector<Value> operator()(const std::vector<Value>& inputs) const;

  /// The network as a graph of its own, with `hints` in force. Throws likewise.
  Graph graph(const ImportOptions& options = {}, const GraphHints& hints = {}) const;

 private:
  std::shared_ptr<const ModelFile> file_;
};

/// Reads a model file, whose contents say which format it has. Its `graph` keeps to `limits` too.
/// @throws Error naming the file and the fault.
ImportedModel load_model(const std::string& path, const Limits& limits = {});

}  // namespace weft
#pragma GCC visibility pop
