#include "graph/gpu_drivers.hpp"

#include <dirent.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

namespace weft {
namespace {

// Their names, run together. `glob` would bring a DNS client into every static program.
std::string listed_drivers() {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/etc/OpenCL/vendors"), closedir);
  std::string names;
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    if (std::string_view(entry->d_name).ends_with(".icd")) names += entry->d_name;
  }
  return names;
}

}  // namespace

bool may_have_gpu_driver() {
  for (const char* redirect : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"}) {
    if (std::getenv(redirect) != nullptr) return true;
  }
  if (access("/dev/nvidiactl", F_OK) == 0) return true;  // PoCL may be built for CUDA.
  return listed_drivers() != "pocl.icd";
}

}  // namespace weft
