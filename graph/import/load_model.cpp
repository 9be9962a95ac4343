#include "compute/message.hpp"
#include "graph/import/model_file.hpp"

namespace weft {

ImportedModel load_model(const std::string& path) {
  try {
    const auto file = std::make_shared<const MappedFile>(path);
    const std::string_view bytes = file->bytes();
    require(!bytes.starts_with("version https://git-lfs"),
            "it is a Git LFS pointer, not the model; fetch the model with git lfs pull");
    require(!bytes.starts_with('<'), "it is a web page or XML, not a model");
    return ImportedModel(read_onnx(file, path));
  } catch (const Error& error) {
    fail("cannot load {}: {}", path, error.what());
  }
}

}  // namespace weft
