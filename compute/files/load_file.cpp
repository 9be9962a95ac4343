#include "compute/files/load_file.hpp"

#include <algorithm>
#include <array>

#include "compute/faults.hpp"
#include "compute/files/npy_format.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

using namespace std::string_view_literals;

// No file of any format is shorter.
constexpr std::size_t kLeastBytes = 8;

// In the order of `FileKind`.
constexpr std::array kKindNames = {"", "an ONNX model", "a TFLite model", "a safetensors file",
                                   "a .npy file"};

struct Stranger {
  const char* start;
  const char* name;
  const char* advice;
};

constexpr const char* kDownloadAgain = "; download the file itself, not the page that shows it";
constexpr const char* kFromPyTorch = "; export a network as ONNX, or save weights as safetensors";
constexpr Stranger kStrangers[] = {
    {"version https://git-lfs", "a Git LFS pointer", "; fetch the file with git lfs pull"},
    {"<", "a web page or XML", kDownloadAgain},
    {"{", "JSON text, such as a server's error or a configuration", ""},
    {"PK\3\4", "a zip archive, such as a PyTorch checkpoint or .npz", kFromPyTorch},
    {"\x80\2", "a Python pickle, such as an older PyTorch checkpoint", kFromPyTorch},
    {"\x80\4", "a Python pickle", ""},
    {"\x1f\x8b", "a gzip archive", "; unpack it first"},
    {"\x89HDF", "an HDF5 file, such as Keras writes", "; convert it first"},
    {"GGUF", "a GGUF file", ""},
};

std::string_view part(std::string_view bytes, std::size_t at, std::size_t size) {
  return bytes.substr(std::min(at, bytes.size()), size);
}

// Empty if the file is of the expected kind, or of none that is known.
std::string mistake(std::string_view bytes, FileKind expected) {
  const FileKind kind = kind_of(bytes);
  const bool wants_model = expected == FileKind::ONNX;
  if (kind == expected || (wants_model && kind == FileKind::TFLITE)) return {};
  const auto instead = [&](const char* name, const char* advice) {
    const char* wanted = kKindNames[static_cast<std::size_t>(expected)];
    return message("it is {}, not {}{}", name, wants_model ? "a model" : wanted, advice);
  };
  // Text may begin with blanks and a byte-order mark.
  const std::string_view text = part(bytes, bytes.find_first_not_of(" \t\r\n\xef\xbb\xbf"), 32);
  for (const auto& [start, name, advice] : kStrangers) {
    if (kind == FileKind::UNKNOWN && text.starts_with(start)) return instead(name, advice);
  }
  if (bytes.size() < kLeastBytes) {
    return message("it has only {} bytes; the file is cut off", bytes.size());
  }
  if (kind != FileKind::UNKNOWN) return instead(kKindNames[static_cast<std::size_t>(kind)], "");
  const bool is_blank = bytes.substr(0, 4096).find_first_not_of('\0') == std::string_view::npos;
  return is_blank ? "it begins with nothing but zeros, as an unfinished download does" : "";
}

}  // namespace

FileKind kind_of(std::string_view bytes) {
  if (bytes.starts_with(kNpyMagic)) return FileKind::NPY;
  // After the offset of the root, and after the low half of the header's size.
  if (part(bytes, 4, 4) == "TFL3") return FileKind::TFLITE;
  if (part(bytes, 4, 5) == "\0\0\0\0{"sv) return FileKind::SAFETENSORS;
  // Writers begin with field 1, the format's version.
  return bytes.size() > 1 && bytes[0] == 8 && bytes[1] != 0 ? FileKind::ONNX : FileKind::UNKNOWN;
}

void fail_to_load(const std::string& path, const MappedFile* file, FileKind expected,
                  const Error& error) {
  const std::string other = file ? mistake(file->bytes(), expected) : "";
  require(other.empty(), "cannot load {}: {}", path, other);
  fail_within(message("cannot load {}", path), error);
}

}  // namespace weft
