#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

namespace weft {

// Long-lived blocks, side by side in huge pages, which are several times cheaper to touch for the
// first time than small ones. Blocks may outlive the pool. Safe to use from several threads.
class HugePagePool {
 public:
  // Uninitialised memory, aligned to a cache line. Its pages go back with the last copy.
  struct Block {
    std::shared_ptr<void> data;
    std::size_t size;

    std::size_t bytes() const { return size; }
  };

  Block allocate(std::size_t bytes);
  // Says that blocks of about this size in all come next. A huge page is taken only if they will
  // fill it, so the end of a model lies in small pages and wastes nothing.
  void expect(std::size_t bytes);
  // All that has been allocated, and what is expected.
  std::size_t total_bytes();

 private:
  struct Chunk;

  std::mutex mutex_;
  std::weak_ptr<Chunk> current_;
  std::size_t requested_ = 0;
  std::size_t expected_ = 0;
};

}  // namespace weft
