#pragma once

#include <cstddef>
#include <span>

#include <weft/thread_pool.hpp>

#pragma GCC visibility push(default)
namespace weft {

namespace opencl {
class Queue;
}

/// Where a tensor's first element lies, in the memory of the function's target.
struct Buffer {
  void* base = nullptr;       ///< A host address, or a `cl_mem` for an OpenCL function.
  std::ptrdiff_t offset = 0;  ///< Bytes from `base`; a multiple of the element size.

  /// The host address.
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(static_cast<std::byte*>(base) + offset);
  }
  /// The place `bytes` further on.
  Buffer operator+(std::ptrdiff_t bytes) const { return {base, offset + bytes}; }
};

/// What a function is handed for one run. No output overlaps an input or another output.
struct Invocation {
  std::span<const Buffer> inputs;   ///< One per input; those that the function packed are unused.
  std::span<const Buffer> outputs;  ///< One per output.
  Buffer scratch = {};              ///< `scratch_bytes()` of any content, aligned to 64 bytes.
  IThreadPool* threads = nullptr;   ///< For CPU functions; null means the calling thread alone.
  opencl::Queue* queue = nullptr;   ///< For OpenCL functions, which enqueue and do not wait.
};

/// One operator, configured for fixed tensor infos on one target. One thread runs it at a time.
class IFunction {
 public:
  /// Releases what the function holds.
  virtual ~IFunction() = default;
  /// The working memory that a run on `threads` threads needs.
  virtual std::size_t scratch_bytes(int /*threads*/) const { return 0; }
  /// Computes the outputs, without allocating.
  virtual void run(const Invocation& call) = 0;
};

}  // namespace weft
#pragma GCC visibility pop
