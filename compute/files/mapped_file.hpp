#pragma once

#include <string>
#include <string_view>

#include <weft/tensor.hpp>

namespace weft {

// A whole file, mapped for reading.
class MappedFile final : public IStorage {
 public:
  // Throws with the system's reason.
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() override;

  std::string_view bytes() const { return bytes_; }
  void release_pages(std::span<const std::byte> bytes) const override;

 private:
  std::string_view bytes_;
};

// The tensor that `bytes` of the file start with. It may not be aligned to its elements.
Tensor tensor_in(const std::shared_ptr<const MappedFile>& file, std::string_view bytes,
                 const TensorInfo& info);

// A little-endian unsigned integer of up to 8 bytes.
inline std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return value;
}

}  // namespace weft
