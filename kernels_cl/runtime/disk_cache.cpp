#include "kernels_cl/runtime/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>
#include <vector>

#include "compute/message.hpp"

namespace weft::opencl {
namespace {

namespace fs = std::filesystem;

// Only files with this prefix are ever removed.
constexpr std::string_view kPrefix = "weft-";
constexpr std::size_t kDigestSize = 16;

// A file is the digest of its value, this, and the value. It holds its whole key, so two keys that
// share a file name cannot be confused.
std::string heading(const std::string& key) { return message(" {}\n{}", key.size(), key); }

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool make_private_folder(const fs::path& folder) {
  fs::path prefix;
  for (const fs::path& part : folder) mkdir((prefix /= part).c_str(), S_IRWXU);
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && is_private(status);
}

// The open file is checked too, since the folder's name may have come to mean another.
std::string read_private_file(const std::string& path, std::uintmax_t max_bytes) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return {};
  const std::unique_ptr<const int, void (*)(const int*)> closer(
      &file, [](const int* open) { close(*open); });
  std::string contents;
  struct stat status{};
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && is_private(status) &&
      std::cmp_less_equal(status.st_size, max_bytes)) {
    contents.resize(status.st_size);
    if (::read(file, contents.data(), contents.size()) != status.st_size) contents.clear();
  }
  return contents;
}

}  // namespace

std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  return message("{:016x}", hash);
}

DiskCache::DiskCache(std::string folder, std::uintmax_t max_bytes) : max_bytes_(max_bytes) {
  if (make_private_folder(folder)) folder_ = std::move(folder);
}

std::string DiskCache::path_of(const std::string& key) const {
  return message("{}/{}{}", folder_, kPrefix, digest(key));
}

std::string DiskCache::read(const std::string& key) const {
  if (!is_open()) return {};
  const std::string path = path_of(key);
  const std::string expected = heading(key);
  const std::string contents = read_private_file(path, max_bytes_);
  if (contents.size() < kDigestSize + expected.size()) return {};

  std::string value = contents.substr(kDigestSize + expected.size());
  if (!contents.starts_with(digest(value) + expected)) return {};
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return value;
}

// Readers see the old file or the new one. What a crash leaves behind fails its digest.
bool DiskCache::write(const std::string& key, const std::string& value) const {
  if (!is_open() || value.empty()) return false;
  const std::string contents = digest(value) + heading(key) + value;
  if (contents.size() > max_bytes_) return false;  // It would only push all others out.
  const std::string path = path_of(key);
  std::string draft = path + ".XXXXXX";
  const int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return false;
  const bool whole = ::write(file, contents.data(), contents.size()) == std::ssize(contents);
  const bool written = close(file) == 0 && whole && std::rename(draft.c_str(), path.c_str()) == 0;
  if (!written) unlink(draft.c_str());
  trim();
  return written;
}

// The standard library's directory iterator ends the process if memory runs out.
void DiskCache::trim() const {
  struct File {
    std::pair<std::time_t, long> used;
    std::uintmax_t bytes;
    std::string name;
  };
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(folder_.c_str()), closedir);
  if (!folder) return;
  std::vector<File> files;
  while (const dirent* entry = readdir(folder.get())) {
    struct stat status{};
    if (std::string_view(entry->d_name).starts_with(kPrefix) &&
        fstatat(dirfd(folder.get()), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode)) {
      files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                       static_cast<std::uintmax_t>(status.st_size),
                       entry->d_name});
    }
  }
  std::ranges::sort(files, std::greater{}, &File::used);
  std::uintmax_t total = 0;
  for (const File& file : files) {
    total += file.bytes;
    if (total > max_bytes_) unlinkat(dirfd(folder.get()), file.name.c_str(), 0);
  }
}

std::string cache_folder(std::string_view name) {
  if (const char* chosen = std::getenv("WEFT_CACHE_DIR")) {
    return *chosen == '\0' ? "" : message("{}/{}", chosen, name);
  }
  // The XDG specification has relative paths ignored.
  const auto absolute = [](const char* path) { return path != nullptr && *path == '/'; };
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); absolute(cache)) {
    return message("{}/weft/{}", cache, name);
  }
  const char* home = std::getenv("HOME");
  return absolute(home) ? message("{}/.cache/weft/{}", home, name) : "";
}

}  // namespace weft::opencl
