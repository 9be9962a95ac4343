#pragma once

namespace weft {

// False if PoCL is the only OpenCL driver, and has only the CPU to run on. Loading it to find that
// out would take 40 ms and 65 MiB on a Zen 3, so this looks at the installed files.
bool may_have_gpu_driver();

}  // namespace weft
