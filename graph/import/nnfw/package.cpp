#include "graph/import/nnfw/package.hpp"

#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

#include "compute/message.hpp"

namespace weft::nnfw {

std::string model_path(const std::string& path) {
  if (!std::filesystem::is_directory(path)) return path;
  const std::string manifest = path + "/metadata/MANIFEST";
  try {
    const std::string model = nlohmann::json::parse(std::ifstream(manifest)).at("models").at(0);
    require(std::filesystem::path(model).lexically_normal().string().find("../") != 0,
            "{} names \"{}\", which lies outside the package", manifest, model);
    return path + "/" + model;
  } catch (const nlohmann::json::exception&) {
    fail("{} is missing or lists no model; expected an nnpackage folder", manifest);
  }
}

}  // namespace weft::nnfw
