#include "graph/import/nnfw/package.hpp"

#include <filesystem>

#include "compute/faults.hpp"
#include "compute/files/json_document.hpp"
#include "compute/files/mapped_file.hpp"
#include "compute/message.hpp"

namespace weft::nnfw {
namespace {

std::string first_model_in(const std::string& manifest) {
  try {
    return JsonDocument(MappedFile(manifest).bytes()).root().at("models").at(0);
  } catch (const std::exception& error) {
    pass_on_fault(error);
    fail("{} is missing or lists no model; expected an nnpackage folder", manifest);
  }
}

}  // namespace

std::string model_path(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return path;
  const std::string manifest = path + "/metadata/MANIFEST";
  const std::string model = first_model_in(manifest);
  require(!std::filesystem::path(model).lexically_normal().string().starts_with("../"),
          "{} names \"{}\", which lies outside the package", manifest, model);
  return path + "/" + model;
}

}  // namespace weft::nnfw
