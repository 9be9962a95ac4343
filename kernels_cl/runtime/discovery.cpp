#include "kernels_cl/runtime/discovery.hpp"

#include <algorithm>
#include <tuple>

#include "compute/message.hpp"
#include "kernels_cl/runtime/drivers.hpp"
#include "kernels_cl/runtime/extensions.hpp"

namespace weft::opencl {
namespace {

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

// The version reads "OpenCL C <major>.<minor> ...", so it orders as text.
bool is_usable(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_AVAILABLE>() && device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() &&
         device.getInfo<CL_DEVICE_OPENCL_C_VERSION>() >= "OpenCL C 1.2";
}

// NVIDIA's, as 61 for 6.1.
cl_uint compute_capability(const cl::Device& device) {
  cl_uint major = 0;
  cl_uint minor = 0;
  device.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major);
  device.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, &minor);
  return 10 * major + minor;
}

std::vector<cl::Device> ranked_devices() {
  std::vector<cl::Device> all = all_devices();
  std::erase_if(all, [](const cl::Device& device) { return !is_usable(device); });
  std::ranges::sort(all, std::greater{}, [](const cl::Device& device) {
    const DeviceInfo info = query(device);
    return std::tuple(!info.is_cpu, !info.shares_host_memory, info.compute_units * info.megahertz);
  });
  return all;
}

}  // namespace

DeviceInfo query(const cl::Device& device) {
  DeviceInfo info{
      .name = property<CL_DEVICE_NAME>(device),
      .vendor = property<CL_DEVICE_VENDOR>(device),
      .platform = cl::Platform(property<CL_DEVICE_PLATFORM>(device)).getInfo<CL_PLATFORM_NAME>(),
      .driver = property<CL_DRIVER_VERSION>(device),
      .extensions = property<CL_DEVICE_EXTENSIONS>(device),
      .is_cpu = (property<CL_DEVICE_TYPE>(device) & CL_DEVICE_TYPE_CPU) != 0,
      .shares_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != CL_FALSE,
      .has_local_memory = property<CL_DEVICE_LOCAL_MEM_TYPE>(device) == CL_LOCAL,
      .divides_exactly =
          (property<CL_DEVICE_SINGLE_FP_CONFIG>(device) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .matrix_units = MatrixUnits::NONE,
      .compute_units = static_cast<int>(property<CL_DEVICE_MAX_COMPUTE_UNITS>(device)),
      .megahertz = static_cast<int>(property<CL_DEVICE_MAX_CLOCK_FREQUENCY>(device)),
      .float_lanes = static_cast<int>(property<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(device)),
      .max_work_group = property<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device),
      .local_bytes = property<CL_DEVICE_LOCAL_MEM_SIZE>(device),
      .max_allocation = property<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device),
  };
  const cl_uint capability = lists(info, kNvidia) ? compute_capability(device) : 0;
  if (capability >= 80) info.matrix_units = MatrixUnits::PTX;
  info.has_warpgroups = capability == 90;
  info.splits_float32 = true;
  info.has_byte_dot = capability >= 61 || lists(info, kArmDot) || lists(info, kKhronosDot);
  info.has_half = lists(info, kHalves) && !lists(info, kNvidia);
  return info;
}

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> infos;
  for (const cl::Device& device : ranked_devices()) infos.push_back(query(device));
  return infos;
}

cl::Device find_device(std::string_view name_or_index) {
  const std::vector<cl::Device> devices = ranked_devices();
  require(!devices.empty(),
          "there is no OpenCL device; install your GPU's OpenCL driver, or pocl-opencl-icd to run "
          "OpenCL on the CPU");
  // One or two digits are an index; more can be a model's number.
  const bool is_index = !name_or_index.empty() && name_or_index.size() <= 2 &&
                        name_or_index.find_first_not_of("0123456789") == std::string_view::npos;
  std::string choices;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const DeviceInfo info = query(devices[index]);
    const std::string name = message("{} ({})", info.name, info.platform);
    if (is_index ? name_or_index == std::to_string(index)
                 : lower_case(name).find(lower_case(name_or_index)) != std::string::npos) {
      return devices[index];
    }
    choices += message("{}{}: {}", index == 0 ? "" : "; ", index, name);
  }
  fail("no OpenCL device matches \"{}\"; this machine has {}", name_or_index, choices);
}

}  // namespace weft::opencl
