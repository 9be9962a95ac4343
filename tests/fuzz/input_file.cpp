#include "tests/fuzz/input_file.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>

#include "compute/arithmetic.hpp"

namespace weft::fuzz {

const std::filesystem::path& scratch_folder() {
  static const struct Folder {
    Folder() {
      std::string name = std::filesystem::temp_directory_path() / "weft-fuzz-XXXXXX";
      if (mkdtemp(name.data()) == nullptr) std::abort();
      path = name;
    }
    ~Folder() { std::filesystem::remove_all(path); }
    std::filesystem::path path;
  } kFolder;
  return kFolder.path;
}

std::string write_file(const std::filesystem::path& name, std::string_view bytes) {
  const std::filesystem::path path = scratch_folder() / name;
  // Over an old file, some file systems would write through to the disk.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

// ASan does not see a read past the end of a mapped file, so the linker sends Weft's mappings
// through these, which poison the rest of the last page. NOLINTBEGIN(bugprone-reserved-identifier,
// readability-identifier-naming)
extern "C" {

void* __real_mmap64(void* at, std::size_t size, int access, int flags, int file, off64_t offset);
int __real_munmap(void* start, std::size_t size);

void* __wrap_mmap64(void* at, std::size_t size, int access, int flags, int file, off64_t offset) {
  void* start = __real_mmap64(at, size, access, flags, file, offset);
  if (start != MAP_FAILED && file >= 0) {
    __asan_poison_memory_region(static_cast<char*>(start) + size,
                                round_up(size, getpagesize()) - size);
  }
  return start;
}

int __wrap_munmap(void* start, std::size_t size) {
  __asan_unpoison_memory_region(start, round_up(size, getpagesize()));
  return __real_munmap(start, size);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace weft::fuzz
