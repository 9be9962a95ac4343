#include "compute/budget.hpp"
#include "compute/files/load_file.hpp"
#include "compute/message.hpp"
#include "compute/threads/float_mode.hpp"
#include "graph/import/model_file.hpp"

namespace weft {
namespace {

std::shared_ptr<ModelFile> read(const std::shared_ptr<const MappedFile>& file,
                                const std::string& path) {
  const std::string_view bytes = file->bytes();
  // A FlatBuffers file names its format after the offset of its root.
  const std::string_view identifier = bytes.substr(std::min<std::size_t>(bytes.size(), 4), 4);
  require(
      identifier != "CIR0" && !path.ends_with(".circle"),
      "it is a .circle file, which is not supported; use the .tflite or .onnx that it came from");
  if (kind_of(bytes) == FileKind::TFLITE) return read_tflite(file);
  std::shared_ptr<ModelFile> model = read_onnx(file, path);
  file->release_pages(std::as_bytes(std::span(bytes)));  // Parsing touched some of each weight.
  return model;
}

}  // namespace

ImportedModel load_model(const std::string& path, const Limits& limits) {
  const DefaultFloatMode mode;
  Budget budget{limits};
  const BudgetScope scope(budget);
  return load_file(path, FileKind::ONNX, [&](const auto& file) {
    const std::shared_ptr<ModelFile> model = read(file, path);
    model->limits = limits;
    return ImportedModel(model);
  });
}

}  // namespace weft
