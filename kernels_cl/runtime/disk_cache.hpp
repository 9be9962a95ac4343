#pragma once

#include <cstdint>
#include <string>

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
  // Also removes the files that were used least recently, until `max_bytes` are left.
  void write(const std::string& key, const std::string& value) const;

 private:
  std::string path_of(const std::string& key) const;
  void trim() const;

  std::string folder_;
  std::uintmax_t max_bytes_;
};

// Where built programs are kept: "programs" in WEFT_CACHE_DIR, or else in Weft's XDG cache folder.
// Empty if WEFT_CACHE_DIR is, or if there is no home.
std::string program_folder();

}  // namespace weft::opencl
