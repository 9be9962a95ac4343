#pragma once

#include <weft/opencl_kernel.hpp>

namespace weft::opencl::dense {

// Passes a `cl_mem` to a kernel without an offset.
struct Handle {
  void* memory;
};

// Gives the buffer's handle, and sets `start` to its offset in elements.
inline Handle open(const Buffer& buffer, DataType type, std::int64_t& start) {
  start = buffer.offset / static_cast<std::int64_t>(size_of(type));
  return {buffer.base};
}

inline Handle open(const Memory& memory) { return {memory.buffer().base}; }

}  // namespace weft::opencl::dense
