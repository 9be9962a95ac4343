#include "compute/files/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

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

}  // namespace

AtomicFile::AtomicFile(const std::string& path) {
  std::error_code error;
  path_ = std::filesystem::absolute(path, error);
  if (!error) path_ = std::filesystem::weakly_canonical(path_, error);
  require(!error, "{}", error.message());
  struct stat old{};
  const bool replaces = stat(path_.c_str(), &old) == 0;
  require(!replaces || S_ISREG(old.st_mode), "it is not a regular file");

  draft_ = path_.parent_path() / message(".weft-{:x}.partial", std::random_device()());
  file_ = std::fopen(draft_.c_str(), "wbxe");
  check(file_ != nullptr);
  if (replaces) fchmod(fileno(file_), old.st_mode & ACCESSPERMS);
}

AtomicFile::~AtomicFile() {
  std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  check(bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file_) == 1);
}

void AtomicFile::commit() {
  check(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0 &&
        std::rename(draft_.c_str(), path_.c_str()) == 0);
  draft_.clear();
  sync_folder(path_.parent_path());
}

}  // namespace weft
