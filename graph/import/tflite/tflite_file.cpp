// A TFLite model is the first subgraph of its file.
#include <algorithm>

#include "graph/import/model_file.hpp"
#include "graph/import/tflite/subgraph.hpp"

namespace weft {
namespace {

Port port_of(const tflite::TensorRecord& tensor) {
  Port port{tensor.name, tensor.info};
  for (const std::int64_t extent : tensor.signature) {
    port.dimensions.push_back(extent < 0 ? message("{}[{}]", port.name, port.dimensions.size())
                                         : "");
  }
  return port;
}

class TfliteFile final : public ModelFile {
 public:
  explicit TfliteFile(std::shared_ptr<const MappedFile> file) : file_(std::move(file)) {
    channels_last = true;
    const tflite::Contents contents(file_, 0);
    spend_on_ports(contents.inputs().size() + contents.outputs().size());
    for (const std::int32_t index : contents.inputs()) {
      inputs.push_back(port_of(contents.tensor(index)));
      shapes_the_plan.push_back(false);
    }
    for (const std::int32_t index : contents.outputs()) {
      const std::string name = contents.name(index);
      const bool is_taken = std::ranges::count(output_names, name) > 0;
      output_names.push_back(is_taken ? message("{}_{}", name, output_names.size()) : name);
    }
  }

  std::vector<Translated> translate(const std::vector<Value>& arguments) const override {
    std::vector<Translated> outputs;
    for (const Value& output : tflite::Subgraph(file_, 0)(arguments)) outputs.push_back({output});
    return outputs;
  }

 private:
  std::shared_ptr<const MappedFile> file_;
};

}  // namespace

std::shared_ptr<ModelFile> read_tflite(const std::shared_ptr<const MappedFile>& file) {
  return std::make_shared<TfliteFile>(file);
}

}  // namespace weft
