#include "compute/faults.hpp"
#include "compute/message.hpp"
#include "graph/import/model_file.hpp"

namespace weft {

ImportedModel load_model(const std::string& path, const Limits& /*limits*/) {
  try {
    const auto file = std::make_shared<const MappedFile>(path);
    const std::string_view bytes = file->bytes();
    // A FlatBuffers file names its format after the offset of its root.
    const std::string_view identifier = bytes.substr(std::min<std::size_t>(bytes.size(), 4), 4);
    require(
        identifier != "CIR0" && !path.ends_with(".circle"),
        "it is a .circle file, which is not supported; use the .tflite or .onnx that it came from");
    if (identifier == "TFL3") return ImportedModel(read_tflite(file));
    require(!bytes.starts_with("version https://git-lfs"),
            "it is a Git LFS pointer, not the model; fetch the model with git lfs pull");
    require(!bytes.starts_with('<'), "it is a web page or XML, not a model");
    ImportedModel model(read_onnx(file, path));
    file->release_pages(std::as_bytes(std::span(bytes)));  // Parsing touched some of each weight.
    return model;
  } catch (const Error& error) {
    fail_within(message("cannot load {}", path), error);
  }
}

}  // namespace weft
