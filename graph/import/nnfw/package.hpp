#pragma once

#include <string>

namespace weft::nnfw {

// `path` itself, or for an nnpackage folder the first model that its metadata/MANIFEST lists.
std::string model_path(const std::string& path);

}  // namespace weft::nnfw
