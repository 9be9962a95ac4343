#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace weft {

// A file that takes its place all at once, or not at all. Whoever has the old one open or mapped
// keeps it. Each member throws with the system's reason.
class AtomicFile {
 public:
  // Follows links. A file that is replaced hands its permissions on.
  explicit AtomicFile(const std::string& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  // Leaves nothing behind without a `commit`.
  ~AtomicFile();

  void write(std::string_view bytes);
  // Returns when the bytes are on the disk.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
};

}  // namespace weft
