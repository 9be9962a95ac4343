#include "compute/files/mapped_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "compute/addressable.hpp"
#include "compute/arithmetic.hpp"
#include "compute/faults.hpp"
#include "compute/host_memory.hpp"
#include "compute/message.hpp"

namespace weft {
namespace {

// Reading one byte makes its neighbours resident too: up to a huge page of them, but never past the
// end of a mapping. So a file is mapped in windows, which are small beside it.
std::size_t window_for(std::size_t file_bytes) {
  constexpr std::size_t kMostWindows = 64;
  constexpr std::size_t kLeastBytes = std::size_t{256} << 10;
  return std::clamp(std::bit_ceil(file_bytes / kMostWindows), kLeastBytes, HostMemory::kHugePage);
}

// Neighbours that differ in any setting stay separate mappings.
void cut_into_windows(char* start, std::size_t size) {
  const std::size_t window = window_for(size);
  for (std::size_t at = window; window < HostMemory::kHugePage && at < size; at += 2 * window) {
    madvise(start + at, std::min(window, size - at), MADV_DONTDUMP);
  }
}

}  // namespace

MappedFile::MappedFile(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail("{}", std::strerror(errno));
  require(S_ISREG(status.st_mode), "it is not a regular file");
  require(status.st_size > 0, "the file is empty");
  const std::size_t size = addressable(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start == MAP_FAILED && errno == ENOMEM) fail_to_allocate(size);
  if (start == MAP_FAILED) fail("{}", std::strerror(errno));
  bytes_ = {static_cast<const char*>(start), size};
  cut_into_windows(static_cast<char*>(start), size);
}

MappedFile::~MappedFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

// Whole windows go. Their pages come back from the file if they are read again.
void MappedFile::release_pages(std::span<const std::byte> bytes) const {
  const std::size_t window = window_for(bytes_.size());
  const std::size_t offset = reinterpret_cast<const char*>(bytes.data()) - bytes_.data();
  const std::size_t first = offset / window * window;
  const std::size_t end =
      std::min<std::size_t>(round_up(offset + bytes.size(), window), bytes_.size());
  madvise(const_cast<char*>(bytes_.data()) + first, end - first, MADV_DONTNEED);
}

Tensor tensor_in(const std::shared_ptr<const MappedFile>& file, std::string_view bytes,
                 const TensorInfo& info) {
  const void* data = bytes.data();
  return {{data, info}, file};
}

}  // namespace weft
