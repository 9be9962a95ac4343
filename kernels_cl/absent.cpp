// The OpenCL target of a build that has none.
#include <weft/error.hpp>
#include <weft/opencl_tuner.hpp>

namespace weft::opencl {

std::vector<DeviceInfo> list_devices() { return {}; }

std::shared_ptr<const Device> open_device(std::string_view /*name_or_index*/) {
  throw Error("this build of Weft has no OpenCL; configure it with -Dopencl=enabled");
}

Tuner::Tuner(const Device& /*device*/) : device_(open_device()) {}

std::vector<TunedLayer> Tuner::tune(const TuningProgress& /*progress*/) { return {}; }

}  // namespace weft::opencl
