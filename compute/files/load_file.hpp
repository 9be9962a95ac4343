// Opening a file for one of the readers, and saying what it is if it is something else.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <weft/error.hpp>

#include "compute/files/mapped_file.hpp"

namespace weft {

enum class FileKind : std::uint8_t { UNKNOWN, ONNX, TFLITE, SAFETENSORS, NPY };

// By the first bytes alone. ONNX has no signature, so for it this is a guess.
FileKind kind_of(std::string_view bytes);

// Throws with the path, and with what the file is if that is not `expected`, or else with `error`.
// `file` is null if it did not open. ONNX stands for either kind of model.
[[noreturn]] void fail_to_load(const std::string& path, const MappedFile* file, FileKind expected,
                               const Error& error);

// Gives `read(file)`.
template <class Read>
auto load_file(const std::string& path, FileKind expected, const Read& read) {
  std::shared_ptr<const MappedFile> file;
  try {
    file = std::make_shared<const MappedFile>(path);
    return read(file);
  } catch (const Error& error) {
    fail_to_load(path, file.get(), expected, error);
  }
}

}  // namespace weft
