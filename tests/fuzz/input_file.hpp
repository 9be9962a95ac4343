#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weft::fuzz {

// The process's own folder, which goes when it ends well.
const std::filesystem::path& scratch_folder();

// Writes the file `name` in that folder, or a whole path, and gives its path.
std::string write_file(const std::filesystem::path& name, std::string_view bytes);

}  // namespace weft::fuzz
