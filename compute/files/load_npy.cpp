#include <algorithm>
#include <charconv>

#include <weft/npy.hpp>

#include "compute/files/load_file.hpp"
#include "compute/files/npy_format.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

// The header from the value of `key` on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = header.find_first_not_of(": ", colon);
  require(start != std::string_view::npos, "its header has no {}", key);
  return header.substr(start);
}

// Such as "<f4".
std::string_view type_code(std::string_view header) {
  const std::string_view value = value_of(header, "descr");
  require(value[0] == '\'' || value[0] == '"', "it holds records; expected plain numbers");
  return value.substr(1, value.find(value[0], 1) - 1);
}

DataType type_of(std::string_view code) {
  const auto* found = std::ranges::find(kNpyTypes, code.size() > 1 ? code.substr(1) : "?");
  require(found != kNpyTypes.end(), "its type is {}; expected floats, integers or booleans", code);
  return static_cast<DataType>(found - kNpyTypes.begin());
}

Shape shape_of(std::string_view header) {
  std::string_view rest = value_of(header, "shape");
  Shape shape;
  // Python 2 wrote an L after long integers.
  while (rest.remove_prefix(std::min(rest.find_first_not_of("(, L"), rest.size())),
         !rest.starts_with(')')) {
    std::int64_t extent = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), extent);
    require(error == std::errc(), "its shape is not a tuple of sizes");
    shape.push_back(extent);
    rest.remove_prefix(end - rest.data());
  }
  return shape;
}

TensorInfo info_of(std::string_view header) {
  TensorInfo info(type_of(type_code(header)), shape_of(header));
  if (!value_of(header, "fortran_order").starts_with("True")) return info;
  Dims reversed;
  for (int axis = info.rank() - 1; axis >= 0; --axis) reversed.push_back(axis);
  return info.in_order(reversed);
}

Tensor read(std::string_view bytes) {
  require(bytes.starts_with(kNpyMagic), "it is not a .npy file");
  constexpr std::size_t kSizeField = kNpyMagic.size() + 2;
  require(bytes.size() >= kSizeField + 4, "the file is cut off within its header");
  const int version = static_cast<unsigned char>(bytes[kNpyMagic.size()]);
  require(version >= 1 && version <= 3, "its format version is {}; expected 1 to 3", version);
  const std::size_t start = kSizeField + (version == 1 ? 2 : 4);
  const std::uint64_t header_size = little_endian(bytes.substr(kSizeField, start - kSizeField));
  require(header_size <= bytes.size() - start, "the file is cut off within its header");

  const std::string_view header = bytes.substr(start, header_size);
  const std::string_view data = bytes.substr(start + header_size);
  const TensorInfo info = info_of(header);
  require(data.size() >= info.bytes(), "{} takes {} bytes, but only {} follow; the file is cut off",
          info, info.bytes(), data.size());
  Tensor tensor(info);
  char* elements = static_cast<char*>(tensor.data);
  data.copy(elements, info.bytes());
  if (type_code(header).starts_with('>')) {
    const std::size_t size = size_of(info.type);
    for (std::size_t at = 0; at < info.bytes(); at += size)
      std::reverse(elements + at, elements + at + size);
  }
  return tensor;
}

}  // namespace

Tensor load_npy(const std::string& path) {
  return load_file(path, FileKind::NPY, [](const auto& file) { return read(file->bytes()); });
}

}  // namespace weft
