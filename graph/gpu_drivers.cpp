#include "graph/gpu_drivers.hpp"

#include <glob.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace weft {

bool may_have_gpu_driver() {
  for (const char* redirect : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"}) {
    if (std::getenv(redirect) != nullptr) return true;
  }
  if (access("/dev/nvidiactl", F_OK) == 0) return true;  // PoCL may be built for CUDA.
  glob_t drivers{};
  const bool only_pocl = glob("/etc/OpenCL/vendors/*.icd", 0, nullptr, &drivers) == 0 &&
                         drivers.gl_pathc == 1 &&
                         std::string_view(drivers.gl_pathv[0]).ends_with("/pocl.icd");
  globfree(&drivers);
  return !only_pocl;
}

}  // namespace weft
