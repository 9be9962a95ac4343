#include <filesystem>
#include <mutex>

#include <weft/debug.hpp>
#include <weft/npy.hpp>

#include "compute/message.hpp"

namespace weft {
namespace {

// Short enough for any file system; the guid keeps files apart.
constexpr std::size_t kMaxNameLength = 128;

std::string file_name_part(std::string_view name) {
  std::string part(name.substr(0, kMaxNameLength));
  for (char& c : part) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (!plain && c != '.' && c != '-') c = '_';
  }
  return part;
}

}  // namespace

DebugSink npy_files(std::string directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  require(!error, "cannot create the directory {}: {}", directory, error.message());
  return [directory = std::move(directory),
          mutex = std::make_shared<std::mutex>()](const DebugRecord& record) {
    const std::string path = message("{}/{}_{}_{}.npy", directory, record.layer_guid,
                                     file_name_part(record.layer_name), record.output_slot);
    const std::scoped_lock lock(*mutex);
    save_npy(path, record.tensor);
  };
}

}  // namespace weft
