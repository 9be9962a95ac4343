#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>

#include "compute/faults.hpp"
#include "graph/import/model_file.hpp"
#include "graph/import/onnx/fields.hpp"
#include "graph/import/onnx/proto.hpp"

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
  std::string key;
  std::string value;
  for (Fields field(bytes); field.next();) {
    if (field.number() == 1) key = field.text();
    if (field.number() == 2) value = field.text();
  }
  entries[key] = value;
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

DataType data_type(std::int64_t number) {
  switch (number) {
    case 1: return DataType::F32;
    case 2: return DataType::U8;
    case 3: return DataType::I8;
    case 4: return DataType::U16;
    case 5: return DataType::I16;
    case 6: return DataType::I32;
    case 7: return DataType::I64;
    case 9: return DataType::BOOL;
    case 10: return DataType::F16;
    case 11: return DataType::F64;
    case 12: return DataType::U32;
    case 13: return DataType::U64;
    case 16: return DataType::BF16;
    default:
      fail(
          "element type {} is not supported; Weft has no strings, complex numbers, 8-bit floats "
          "or types below a byte",
          number);
  }
}

std::pair<std::string, Tensor> parse_tensor(std::string_view bytes, Files& files) {
  TensorProto tensor = read_fields(bytes);
  try {
    return {tensor.name, values_of(tensor, files)};
  } catch (const Error& error) {
    fail_within(message("tensor \"{}\"", tensor.name), error);
  }
}

}  // namespace weft::onnx
