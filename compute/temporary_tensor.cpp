#include "compute/temporary_tensor.hpp"

#include <sys/mman.h>

#include "compute/budget.hpp"
#include "compute/faults.hpp"
#include "compute/host_memory.hpp"

namespace weft {
namespace {

class Pages final : public IStorage {
 public:
  // With room to start at a huge page. What is not touched takes no memory.
  explicit Pages(std::size_t bytes)
      : loan_(bytes),
        size_(bytes + HostMemory::kHugePage),
        start_(mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
        data_(start_) {
    if (start_ == MAP_FAILED) fail_to_allocate(bytes);
    std::size_t room = size_;
    std::align(HostMemory::kHugePage, bytes, data_, room);
    madvise(data_, bytes / HostMemory::kHugePage * HostMemory::kHugePage, MADV_HUGEPAGE);
    madvise(data_, bytes, MADV_POPULATE_WRITE);
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() override { munmap(start_, size_); }

  const void* data() const { return data_; }

 private:
  MemoryLoan loan_;
  std::size_t size_;
  void* start_;
  void* data_;
};

}  // namespace

Tensor temporary_tensor(const TensorInfo& info) {
  constexpr std::size_t kSmallBytes = std::size_t{512} << 10;
  if (info.bytes() < kSmallBytes) return Tensor(info);
  const auto pages = std::make_shared<const Pages>(info.bytes());
  return {{pages->data(), info}, pages};
}

}  // namespace weft
