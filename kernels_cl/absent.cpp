// The OpenCL target of a build that has none.
#include <weft/error.hpp>
#include <weft/opencl_target.hpp>

namespace weft::opencl {

std::vector<DeviceInfo> list_devices() { return {}; }

std::shared_ptr<const Device> open_device(std::string_view /*name_or_index*/) {
  throw Error("this build of Weft has no OpenCL; configure it with -Dopencl=enabled");
}

}  // namespace weft::opencl
