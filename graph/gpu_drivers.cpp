#include "graph/gpu_drivers.hpp"

#include <dirent.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <string_view>

namespace weft {

bool may_have_gpu_driver() {
  for (const char* redirect : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"}) {
    if (std::getenv(redirect) != nullptr) return true;
  }
  if (access("/dev/nvidiactl", F_OK) == 0) return true;  // PoCL may be built for CUDA.
  const std::unique_ptr<DIR, int (*)(DIR*)> vendors(opendir("/etc/OpenCL/vendors"), closedir);
  bool has_pocl = false;
  while (const dirent* entry = vendors ? readdir(vendors.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (!name.ends_with(".icd")) continue;
    if (name != "pocl.icd") return true;
    has_pocl = true;
  }
  return !has_pocl;  // A board's own library needs no list.
}

}  // namespace weft
