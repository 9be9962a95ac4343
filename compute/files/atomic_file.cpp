#include "compute/files/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <tuple>
#include <utility>

#include "compute/message.hpp"

namespace weft {
namespace {

void check(bool succeeded) {
  if (!succeeded) fail("{}", std::strerror(errno));
}

// Makes a rename last. Not every file system can, and the file is whole either way.
void sync_folder(const std::filesystem::path& path) {
  const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

// Unlike `canonical`, it follows a link to a file that is not there yet.
std::filesystem::path without_links(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  for (int links = 0; links < kMostLinks; ++links) {
    std::error_code is_no_link;
    const std::filesystem::path target = std::filesystem::read_symlink(path, is_no_link);
    if (is_no_link) return path;
    path = path.parent_path() / target;
  }
  fail("{}", std::strerror(ELOOP));
}

}  // namespace

AtomicFile::AtomicFile(const std::string& path) : path_(without_links(path)) {
  require(!path.empty(), "the path is empty");
  struct stat old{};
  const bool replaces = stat(path_.c_str(), &old) == 0;
  require(!replaces || S_ISREG(old.st_mode), "it is not a regular file");
  check(!replaces || faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0);

  draft_ = path_.parent_path() / message(".weft-{:x}.partial", std::random_device()());
  file_ = std::fopen(draft_.c_str(), "wbxe");
  check(file_ != nullptr);
  if (!replaces) return;
  // Only root may give a file away, and not every file system has owners.
  std::ignore = fchown(fileno(file_), old.st_uid, old.st_gid);
  fchmod(fileno(file_), old.st_mode & ACCESSPERMS);
}

AtomicFile::~AtomicFile() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_) == 1);
}

void AtomicFile::commit() {
  check(std::fclose(std::exchange(file_, nullptr)) == 0 &&
        std::rename(draft_.c_str(), path_.c_str()) == 0);
  draft_.clear();
}

void AtomicFile::commit_to_disk() {
  check(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0);
  commit();
  sync_folder(path_.parent_path() / ".");
}

}  // namespace weft
