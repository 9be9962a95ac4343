#include "kernels_cl/runtime/pinned_upload.hpp"

#include <algorithm>
#include <cstring>

#include "compute/arithmetic.hpp"
#include "kernels_cl/runtime/device.hpp"

namespace weft::opencl {
namespace {

constexpr std::size_t kLeastBytes = 128 << 10;
constexpr std::size_t kMostBytes = 256 << 20;  // Pinned memory cannot be paged out.
constexpr std::int64_t kPiece = 64 << 10;      // What a thread copies at a time.
constexpr std::int64_t kRound = 2 << 20;       // One round is on the bus while the next is copied.

class PinnedUpload final : public IFunction {
 public:
  PinnedUpload(const NativeDevice& device, std::size_t bytes)
      : bytes_(static_cast<std::int64_t>(bytes)),
        queue_(device.context(), device.handle()),
        buffer_(device.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes) {
    if (queue_() == nullptr || buffer_() == nullptr) return;
    pinned_ = static_cast<std::byte*>(
        queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes));
  }

  PinnedUpload(const PinnedUpload&) = delete;
  PinnedUpload& operator=(const PinnedUpload&) = delete;

  ~PinnedUpload() override {
    if (!has_memory()) return;
    queue_.enqueueUnmapMemObject(buffer_, pinned_);
    queue_.finish();
  }

  bool has_memory() const { return pinned_ != nullptr; }

  void run(const Invocation& call) override {
    const std::byte* from = call.inputs[0].as<std::byte>();
    for (std::int64_t begin = 0; begin < bytes_; begin += kRound) {
      const std::int64_t end = std::min(begin + kRound, bytes_);
      const auto copy = [&](std::int64_t piece, int /*thread*/) {
        const std::int64_t at = begin + piece * kPiece;
        std::memcpy(pinned_ + at, from + at, std::min(kPiece, end - at));
      };
      call.threads->parallel_for(ceil_div(end - begin, kPiece), copy);
      call.queue->write(call.outputs[0] + begin, pinned_ + begin, end - begin);
    }
  }

 private:
  std::int64_t bytes_;
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::byte* pinned_ = nullptr;
};

}  // namespace

std::unique_ptr<IFunction> pinned_upload(const Device& device, std::size_t bytes) {
  if (device.info().shares_host_memory || bytes < kLeastBytes || bytes > kMostBytes) return nullptr;
  auto upload = std::make_unique<PinnedUpload>(NativeDevice::of(device), bytes);
  return upload->has_memory() ? std::move(upload) : nullptr;
}

}  // namespace weft::opencl
