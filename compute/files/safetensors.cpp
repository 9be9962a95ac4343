// The format: the header's size in 8 bytes, a JSON header, then the tensors' bytes.
#include <array>
#include <utility>

#include <weft/weights.hpp>

#include "compute/faults.hpp"
#include "compute/files/json_document.hpp"
#include "compute/files/load_file.hpp"
#include "compute/message.hpp"
#include "compute/relayout.hpp"

namespace weft {
namespace {

constexpr std::size_t kSizeField = 8;
constexpr std::uint64_t kMaxHeader = 100'000'000;  // The format's own limit.

DataType type_named(const std::string& name) {
  // In the order of `DataType`.
  static constexpr std::array kNames = {"F32", "F16", "BF16", "F64", "I8",  "U8",  "I16",
                                        "U16", "I32", "U32",  "I64", "U64", "BOOL"};
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (name == kNames[i]) return static_cast<DataType>(i);
  }
  fail("its type {} is not one that Weft has", name);
}

std::vector<std::int64_t> integers(const nlohmann::json& list) {
  require(list.is_array(), "it has a {} where a list of sizes belongs", list.type_name());
  std::vector<std::int64_t> values;
  for (const nlohmann::json& value : list) {
    require(value.is_number_unsigned() && std::in_range<std::int64_t>(value.get<std::uint64_t>()),
            "it has a size that is no whole number");
    values.push_back(value);
  }
  return values;
}

// `unclaimed` counts the bytes that no tensor has yet. Tensors that overlap could each be copied,
// and so take far more memory than the file.
Tensor read_tensor(const nlohmann::json& entry, std::string_view data, std::size_t& unclaimed,
                   const std::shared_ptr<const MappedFile>& file) {
  const TensorInfo info(type_named(entry.at("dtype")), Shape(integers(entry.at("shape"))));
  const std::vector<std::int64_t> offsets = integers(entry.at("data_offsets"));
  require(offsets.size() == 2 && std::cmp_equal(offsets[1] - offsets[0], info.bytes()),
          "its offsets do not span the {} bytes of {}", info.bytes(), info);
  require(std::cmp_less_equal(offsets[1], data.size()),
          "it ends at byte {} of the data, which has only {}; the file is cut off", offsets[1],
          data.size());
  require(info.bytes() <= unclaimed, "it overlaps others");
  unclaimed -= info.bytes();
  const Tensor mapped = tensor_in(file, data.substr(offsets[0]), info);
  Tensor usable = aligned(mapped);
  if (usable.data != mapped.data) mapped.release_pages();
  return usable;
}

Weights read(const std::shared_ptr<const MappedFile>& file) {
  const std::string_view bytes = file->bytes();
  const std::uint64_t header_size = little_endian(bytes.substr(0, kSizeField));
  require(kind_of(bytes) == FileKind::SAFETENSORS && header_size <= kMaxHeader,
          "it is not a safetensors file");
  require(header_size <= bytes.size() - kSizeField, "the file is cut off within its header");
  const JsonDocument document(bytes.substr(kSizeField, header_size));
  const nlohmann::json& header = document.root();
  require(header.is_object(), "its header is not valid JSON");

  const std::string_view data = bytes.substr(kSizeField + header_size);
  std::size_t unclaimed = data.size();
  Weights weights;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") continue;
    try {
      weights.set(name, read_tensor(entry, data, unclaimed, file));
    } catch (const std::exception& error) {
      fail_within(message("tensor \"{}\"", name), error);
    }
  }
  return weights;
}

}  // namespace

Weights load_safetensors(const std::string& path) {
  return load_file(path, FileKind::SAFETENSORS, read);
}

}  // namespace weft
