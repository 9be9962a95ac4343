#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace weft::test {

// Bytes that lie right against an inaccessible page, so that stepping past them crashes.
class GuardedMemory {
 public:
  enum class Guard { AFTER, BEFORE };

  GuardedMemory(std::size_t bytes, Guard guard);

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> mapping_;
  std::span<std::byte> bytes_;
};

}  // namespace weft::test
