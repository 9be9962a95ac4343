#include "compute/files/mapped_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "compute/message.hpp"

namespace weft {

MappedFile::MappedFile(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail("{}", std::strerror(errno));
  require(S_ISREG(status.st_mode), "it is not a regular file");
  require(status.st_size > 0, "the file is empty");
  const auto size = static_cast<std::size_t>(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start == MAP_FAILED) fail("{}", std::strerror(errno));
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

// The pages come back from the file if they are read again, so rounding outwards is safe.
void MappedFile::release_pages(std::span<const std::byte> bytes) const {
  const std::size_t lead = reinterpret_cast<std::uintptr_t>(bytes.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<std::byte*>(bytes.data()) - lead, lead + bytes.size(), MADV_DONTNEED);
}

Tensor tensor_in(const std::shared_ptr<const MappedFile>& file, std::string_view bytes,
                 const TensorInfo& info) {
  const void* data = bytes.data();
  return {{data, info}, file};
}

}  // namespace weft
