#pragma once

#include <cstddef>
#include <memory>

namespace weft {

// Uninitialised memory, aligned to a cache line at least. Large blocks ask for huge pages.
class HostMemory {
 public:
  static constexpr std::size_t kAlignment = 64;
  static constexpr std::size_t kHugePage = std::size_t{2} << 20;

  HostMemory() = default;
  explicit HostMemory(std::size_t bytes, std::size_t alignment = kAlignment);

  template <class T = std::byte>
  T* data() const {
    return static_cast<T*>(block_.get());
  }
  std::size_t bytes() const { return bytes_; }

 private:
  struct Free {
    std::size_t alignment;
    void operator()(void* block) const;
  };
  std::unique_ptr<void, Free> block_;
  std::size_t bytes_ = 0;
};

}  // namespace weft
