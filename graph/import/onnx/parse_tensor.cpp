#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>

#include "compute/faults.hpp"
#include "graph/import/model_file.hpp"
#include "graph/import/onnx/fields.hpp"
#include "graph/import/onnx/proto.hpp"
#include "graph/import/onnx/type_numbers.hpp"

namespace weft::onnx {
namespace {

struct TensorProto {
  std::string name;
  std::vector<std::int64_t> dims;
  std::int64_t type = 0;
  std::optional<std::string_view> raw;
  std::vector<float> floats;
  std::vector<double> doubles;
  std::vector<std::int64_t> integers;  // Also the bits of 16-bit floats.
  std::map<std::string, std::string> external;
  bool is_external = false;
};

void read_entry(std::string_view bytes, std::map<std::string, std::string>& entries) {
  entries[std::string(part(bytes, 1))] = part(bytes, 2);
}

TensorProto read_fields(std::string_view bytes) {
  TensorProto tensor;
  for (Fields field(bytes); field.next();) {
    switch (field.number()) {
      case 1: field.append_to(tensor.dims); break;
      case 2: tensor.type = field.integer(); break;
      case 4: field.append_to(tensor.floats); break;
      case 5:
      case 7:
      case 11: field.append_to(tensor.integers); break;
      case 8: tensor.name = field.text(); break;
      case 9: tensor.raw = field.bytes(); break;
      case 10: field.append_to(tensor.doubles); break;
      case 13: read_entry(field.bytes(), tensor.external); break;
      case 14: tensor.is_external = field.integer() == 1; break;
      default: break;
    }
  }
  return tensor;
}

// Links are followed before the check, so none can lead out of the folder.
const std::shared_ptr<const MappedFile>& external_file(const std::string& location, Files& files) {
  std::shared_ptr<const MappedFile>& file = files.external[location];
  if (file) return file;
  try {
    const std::filesystem::path folder = std::filesystem::canonical(files.folder);
    const std::filesystem::path path = std::filesystem::weakly_canonical(folder / location);
    require(
        std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end(),
        "it lies outside the model's folder");
    return file = std::make_shared<const MappedFile>(path);
  } catch (const std::exception& error) {
    fail_within(message("its data is in \"{}\"", location), error);
  }
}

Tensor external_tensor(TensorProto& tensor, const TensorInfo& info, Files& files) {
  const auto& file = external_file(tensor.external["location"], files);
  const std::string& text = tensor.external["offset"];
  std::size_t offset = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), offset);
  require(text.empty() || (parsed.ec == std::errc() && offset <= file->bytes().size()),
          "its offset is {}, in a file of {} bytes, which may be cut off", text,
          file->bytes().size());
  return constant_in(file, file->bytes().substr(offset, info.bytes()), info);
}

// Each element is the low bytes of its entry.
template <class T>
Tensor listed_tensor(const std::vector<T>& list, const TensorInfo& info) {
  require(std::ssize(list) == info.count(), "it lists {} values for {}", list.size(), info);
  Tensor tensor(info);
  const std::size_t size = size_of(info.type);
  for (std::size_t i = 0; i < list.size(); ++i) {
    std::memcpy(static_cast<char*>(tensor.data) + i * size, &list[i], size);
  }
  return tensor;
}

Tensor values_of(TensorProto& tensor, Files& files) {
  const TensorInfo info(data_type(tensor.type), Shape(tensor.dims));
  if (tensor.is_external) return external_tensor(tensor, info, files);
  if (tensor.raw) return constant_in(files.model, *tensor.raw, info);
  if (info.type == DataType::F32) return listed_tensor(tensor.floats, info);
  if (info.type == DataType::F64) return listed_tensor(tensor.doubles, info);
  return listed_tensor(tensor.integers, info);
}

}  // namespace

std::pair<std::string, Tensor> parse_tensor(std::string_view bytes, Files& files) {
  TensorProto tensor = read_fields(bytes);
  try {
    return {tensor.name, values_of(tensor, files)};
  } catch (const Error& error) {
    fail_within(message("tensor \"{}\"", tensor.name), error);
  }
}

}  // namespace weft::onnx
