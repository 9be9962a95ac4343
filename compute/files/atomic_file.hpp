#pragma once

#include <cstdio>
#include <filesystem>
#include <string_view>

namespace weft {

// A file that takes its place all at once, or not at all. Whoever has the old one open or mapped
// keeps it. Each member throws with the system's reason.
class AtomicFile {
 public:
  // Follows links. A file that is replaced must be writable, and hands its permissions on.
  explicit AtomicFile(const std::string& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  // Leaves nothing behind without a `commit`.
  ~AtomicFile();

  void write(std::string_view bytes);
  // Puts the file in its place.
  void commit();
  // Likewise, and returns only when it would survive a power cut.
  void commit_to_disk();

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::FILE* file_ = nullptr;
};

}  // namespace weft
