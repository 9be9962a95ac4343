#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weft::opencl {

// Values by key, one file each, shared between threads and processes. Nothing here fails: a file
// that is damaged or cannot be written is a value that is not found.
class DiskCache {
 public:
  // Creates `folder` for this user alone. Values are code that will run, so the cache stays closed
  // if the folder is another's, or others may write to it. It is closed for an empty name too.
  explicit DiskCache(std::string folder, std::uintmax_t max_bytes = 256 << 20);

  bool is_open() const { return !folder_.empty(); }

  // Empty if there is none.
  std::string read(const std::string& key) const;
  // Also removes the files that were used least recently, until `max_bytes` are left. Gives
  // whether the value was written.
  bool write(const std::string& key, const std::string& value) const;

 private:
  std::string path_of(const std::string& key) const;
  void trim() const;

  std::string folder_;
  std::uintmax_t max_bytes_;
};

// Folder `name` in WEFT_CACHE_DIR, or else in Weft's XDG cache folder. Empty if WEFT_CACHE_DIR is,
// or if there is no home.
std::string cache_folder(std::string_view name);

// 64-bit FNV-1a, in hexadecimal.
std::string digest(std::string_view bytes);

}  // namespace weft::opencl
