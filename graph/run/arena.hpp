#pragma once

#include "graph/plan/plan_memory.hpp"

namespace weft {

// A session's memory for intermediate tensors. Its plans take turns in it, so it only grows.
class Arena {
 public:
  // Addresses from before this call may no longer hold. `device` may be null if no chunk is needed.
  void reserve(const ArenaSizes& sizes, const opencl::Device* device) {
    if (sizes.host > host_.bytes()) {
      host_ = {};
      host_ = HostMemory(sizes.host);
    }
    chunks_.resize(std::max(chunks_.size(), sizes.device_chunks.size()));
    for (std::size_t i = 0; i < sizes.device_chunks.size(); ++i) {
      if (sizes.device_chunks[i] <= chunks_[i].bytes()) continue;
      chunks_[i] = {};
      chunks_[i] = device->allocate(sizes.device_chunks[i]);
    }
  }

  Buffer address_of(const Block& block) const {
    if (block.bytes == 0) return {};
    const Buffer start =
        block.space == Space::HOST ? Buffer{host_.data()} : chunks_[block.chunk].buffer();
    return start + block.address.offset;
  }

 private:
  HostMemory host_;
  std::vector<opencl::Memory> chunks_;
};

}  // namespace weft
