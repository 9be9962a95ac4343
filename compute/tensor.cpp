#include <algorithm>

#include <weft/tensor.hpp>

#include "compute/budget.hpp"
#include "compute/elements.hpp"
#include "compute/host_memory.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

struct OwnedStorage final : IStorage {
  explicit OwnedStorage(std::size_t bytes) : loan(bytes), memory(bytes) {}
  MemoryLoan loan;
  HostMemory memory;
};

}  // namespace

void TensorView::check_elements(DataType type) const {
  require(info.type == type, "the tensor holds {}, not {}", info.type, type);
  require(info.is_dense(), "the tensor {} has strides {}; expected a dense one", info,
          info.strides);
}

Tensor::Tensor(const TensorInfo& info) : TensorView(nullptr, info.in_order(info.axis_order())) {
  const auto owned = std::make_shared<OwnedStorage>(info.bytes());
  std::fill_n(owned->memory.data(), info.bytes(), std::byte{});
  data = owned->memory.data();
  storage_ = owned;
}

Tensor::Tensor(const TensorInfo& info, std::span<const std::byte> bytes) : Tensor(info) {
  require(bytes.size() == info.bytes(), "{} values do not fill {}",
          bytes.size() / size_of(info.type), info);
  std::ranges::copy(bytes, static_cast<std::byte*>(data));
}

Tensor Tensor::copy_of(const TensorView& view) {
  const TensorInfo info = view.info.row_major();
  if (info.same_layout(view.info)) {
    return {info, std::span(static_cast<const std::byte*>(view.data), info.bytes())};
  }
  Tensor copy(info);
  copy_elements(view, copy);
  return copy;
}

void Tensor::release_pages() const {
  if (storage_ && info.is_dense()) {
    storage_->release_pages({static_cast<const std::byte*>(data), info.bytes()});
  }
}

}  // namespace weft
